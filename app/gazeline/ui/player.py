"""Live as the GUI thread sees it."""

from collections.abc import Callable, Sequence
from threading import Semaphore
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gazeline.live.live import Result
from gazeline.live.playback import Status
from gazeline.sources import Source, SourceSettings, SourceSpec, is_camera
from gazeline.sources.clock import now_s
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.host import Host

if TYPE_CHECKING:
    from gazeline.streams.server import Server

_MOST_WAITING = 4
_CLIENT_CHECK_MS = 50


class Player(QObject):
    result = Signal(Result)
    changed = Signal()
    """The status is another, or playing has been paused or resumed."""

    _result_came = Signal(Result)
    _status_came = Signal(Status, object)

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.spec: SourceSpec = ""
        self.source: Source | None = None
        """None unless it gives frames."""
        self.status = Status("idle")
        self._host, self._live = host, host.live
        self._settings = SourceSettings()
        self._stopped = False
        self._waiting = QTimer(self, interval=_CLIENT_CHECK_MS)
        self._room = Semaphore(_MOST_WAITING)
        self._result_came.connect(self._take_result, Qt.ConnectionType.QueuedConnection)
        self._status_came.connect(self._take_status, Qt.ConnectionType.QueuedConnection)
        host.live.subscribe(self._pass_result, self._pass_status, host.said.emit)

    @property
    def demo(self) -> bool:
        return self.spec == DEMO_CLIP

    @property
    def playing(self) -> bool:
        return self.status.state == "running" and not self._live.paused

    def open(self, spec: SourceSpec, settings: SourceSettings, paused: bool = False) -> None:
        self.spec, self._settings, self.source = spec, settings, None
        self._waiting.stop()
        self._live.open(spec, settings, paused=paused)

    def play(self) -> None:
        """A file that has ended starts again."""
        self._waiting.stop()
        if self.source and self.status.state == "ended":
            self._rewind()
        self._live.pause(False)
        self.changed.emit()

    def pause(self) -> None:
        self._live.pause()
        self.changed.emit()

    def start_streams(self, start: Callable[[], Sequence[Server]], patience_s: float) -> None:
        """A file starts from its beginning when a server's first client is ready, or patience has run out."""
        if is_camera(self.spec):
            start()
            return
        self.open(self.spec, self._settings, paused=True)
        servers, deadline_s = start(), now_s() + patience_s

        def check() -> None:
            if not servers or now_s() > deadline_s or any(server.wait_for_client(0) for server in servers):
                self.play()

        if servers:
            self._host.said.emit("Waiting for a program to connect. Space starts at once")
        self._waiting.timeout.connect(check)
        self._waiting.start()

    def track_again(self) -> None:
        """Give the frame at which a file stands still a new result."""
        if self.source and not self.source.live and not self.playing and (newest := self._live.newest):
            self._live.seek(newest.tracked.frame.position_s)

    def stop(self) -> None:
        self._stopped = True
        self._waiting.stop()
        self._live.close()

    def _rewind(self) -> None:
        self.status = Status("running")
        self._live.seek(0)

    def _pass_result(self, result: Result) -> None:
        # Frames must not pile up in Qt's queue while the GUI thread is busy. Recordings lose none: they are sinks.
        if self._room.acquire(blocking=False):
            self._result_came.emit(result)

    def _pass_status(self, status: Status) -> None:
        self._status_came.emit(status, self._live.source)

    def _take_result(self, result: Result) -> None:
        self._room.release()
        if self.source and not self._stopped:
            self.result.emit(result)
            self._host.tracked.emit(result.tracked)
            self._host.drawn.emit(result.drawn)

    def _take_status(self, status: Status, source: Source | None) -> None:
        if self._stopped:
            return
        before, self.status = self.source, status
        self.source = source if status.state in ("ready", "running", "ended") else None
        if self.source and self.source is not before:
            self._host.has_camera = self.source.live
            self._host.source_changed.emit(self.source.name)
        if status.state == "ended" and self.demo:
            self._rewind()
        self.changed.emit()
