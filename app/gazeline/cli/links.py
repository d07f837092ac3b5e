"""The options that pass gaze on to other programs and to the pointer, for the window and `track` alike."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gazeline.errors import GazelineError
from gazeline.pointer.settings import Click, Mode
from gazeline.streams.address import Address
from gazeline.streams.settings import StreamSettings

if TYPE_CHECKING:
    from gazeline.calibration.profile import Profile

CLIENT_WAIT_S = 20.0
"""How long a file waits for a server's first client."""

_option = partial(Option, rich_help_panel="Streams and pointer")
_port = partial(_option, metavar="[HOST:]PORT")


@dataclass(frozen=True)
class Links:
    open_gaze: Annotated[str | None, _port(help="Serve Gazepoint's Open Gaze API, usually on 4242.")] = None
    websocket: Annotated[str | None, _port(help="Serve each row as JSON over a WebSocket.")] = None
    allow_origin: Annotated[
        list[str] | None, _option(metavar="ORIGIN", help="Let this site's pages use the WebSocket. Repeatable.")
    ] = None
    opentrack: Annotated[str | None, _port(help="Send the head's pose to opentrack, over UDP.")] = None
    opentrack_gaze: Annotated[
        float | None, _option(metavar="SHARE", min=0, max=1, help="How much of the gaze to add to that pose.")
    ] = None
    pointer: Annotated[Mode | None, _option(help="Move the system's pointer.")] = None
    click: Annotated[Click | None, _option(help="Click too, with a palette and a magnifier. Needs the window.")] = None

    def streams(self) -> StreamSettings:
        open_gaze, websocket, opentrack = (
            None if text is None else Address.parse(text) for text in (self.open_gaze, self.websocket, self.opentrack)
        )
        return StreamSettings(open_gaze, websocket, opentrack, tuple(self.allow_origin or ()), self.opentrack_gaze)

    def check_without_window(self, profile: Profile | None) -> None:
        if self.click:
            raise GazelineError("--click needs the window: run `gazeline` without `track`, on a display")
        if self.pointer in ("gaze", "both") and not (profile and profile.display):
            raise GazelineError(
                f"--pointer {self.pointer} needs a calibration with a screen: give its --profile, or use --pointer head"
            )
