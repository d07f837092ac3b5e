"""Which streams the user wants, and the one way to start each. A stream's code is imported when it starts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gazeline.streams.address import Address

if TYPE_CHECKING:
    from gazeline.live.live import Live
    from gazeline.streams.open_gaze.calibration import Calibrator
    from gazeline.streams.open_gaze.server import OpenGazeServer
    from gazeline.streams.opentrack import OpentrackSender
    from gazeline.streams.server import Server
    from gazeline.streams.websocket.server import WebSocketServer


@dataclass(frozen=True)
class StreamSettings:
    """A stream with no address is off."""

    open_gaze: Address | None = None
    websocket: Address | None = None
    opentrack: Address | None = None
    allowed_origins: tuple[str, ...] = ()
    opentrack_gaze_share: float | None = None

    def __bool__(self) -> bool:
        return bool(self.open_gaze or self.websocket or self.opentrack)

    def start(self, live: Live) -> list[Server]:
        """Add the streams to `live`, which closes them. Gives the servers, held until it is ready for markers."""
        servers: list[Server] = []
        if self.open_gaze:
            servers.append(start_open_gaze(live, self.open_gaze, held=True))
        if self.websocket:
            servers.append(start_websocket(live, self.websocket, self.allowed_origins, held=True))
        if self.opentrack:
            start_opentrack(live, self.opentrack, self.opentrack_gaze_share or 0.0)
        return servers


def start_open_gaze(
    live: Live,
    address: Address,
    calibrator: Calibrator | None = None,
    screen_px: tuple[int, int] | None = None,
    held: bool = False,
) -> OpenGazeServer:
    """`screen_px` is the screen's size until a profile tells it."""
    from gazeline.streams.open_gaze.server import OpenGazeServer

    display = live.profile and live.profile.display
    server = OpenGazeServer(address, live.mark, calibrator, display.size_px if display else screen_px, held)
    live.add_sink(server)
    return server


def start_websocket(
    live: Live, address: Address, allowed_origins: tuple[str, ...] = (), held: bool = False
) -> WebSocketServer:
    from gazeline.streams.websocket.server import WebSocketServer

    server = WebSocketServer(address, live.mark, allowed_origins, held)
    live.add_sink(server)
    return server


def start_opentrack(live: Live, address: Address, gaze_share: float = 0.0) -> OpentrackSender:
    from gazeline.streams.opentrack import OpentrackSender

    sender = OpentrackSender(address, gaze_share)
    live.add_sink(sender, drawn=True)
    return sender
