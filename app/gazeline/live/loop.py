"""Source → tracker: `run` in the caller's thread, and `Loop` in a thread of its own that also feeds sinks."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, Self

from gazeline.errors import GazelineError, describe
from gazeline.live.sink import Sink
from gazeline.sources import Source, SourceSettings, SourceSpec, is_camera, open_source, webcam
from gazeline.sources.clock import now_s
from gazeline.sources.frame import Frame
from gazeline.sources.pace import Pace
from gazeline.sources.source import DEFAULT_SETTINGS
from gazeline.tracker import Tracked, Tracker

RETRY_S = 1.0

_log = logging.getLogger("gazeline")


def run(source: Source, tracker: Tracker) -> Iterator[Tracked]:
    """Track every frame as fast as it comes."""
    _introduce(source, tracker)
    return map(tracker.track, source)


def _introduce(source: Source, tracker: Tracker) -> None:
    tracker.reset()
    if tracker.profile and source.live:
        # Only its name tells the calibrated webcam from another of the same size.
        tracker.profile = replace(tracker.profile, camera_in_use=source.name)


@dataclass(frozen=True)
class Status:
    state: Literal["idle", "opening", "running", "lost", "ended", "failed"]
    """A lost camera is tried again until it runs. An ended file can still be sought in; a failed one is closed."""
    message: str = ""


@dataclass(frozen=True, eq=False)
class _Request:
    spec: SourceSpec
    settings: SourceSettings


class Loop:
    """Tracks in the background, and plays files at their own rate. Any thread may call its methods.

    The callbacks run in the loop's thread. `on_message` hears of trouble that does not stop the source.
    """

    def __init__(
        self,
        tracker: Tracker,
        on_result: Callable[[Tracked], None] = lambda tracked: None,
        on_status: Callable[[Status], None] = lambda status: None,
        on_message: Callable[[str], None] = _log.warning,
    ) -> None:
        self.tracker = tracker
        self.source: Source | None = None
        self.status = Status("idle")
        self.newest: Tracked | None = None
        """None until the source has given a frame, and while a camera is lost."""
        self.captured_s = 0.0
        """When the newest frame was captured, or for a file fell due, on the capture clock."""
        self.paused = False
        self._on_result, self._on_status, self._on_message = on_result, on_status, on_message
        self._sinks: dict[Sink, Callable[[str], None]] = {}
        self._sinks_lock = threading.RLock()
        self._changed = threading.Condition()
        self._request: _Request | None = None
        self._playing: _Request | None = None
        self._seek_s: float | None = None
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="gazeline-loop", daemon=True)
        self._thread.start()

    def open(self, spec: SourceSpec, settings: SourceSettings = DEFAULT_SETTINGS) -> None:
        """Change to another source. This returns at once; the status tells how it went."""
        if is_camera(spec) and str(spec).isdecimal():
            webcam.ask_for_permission(int(str(spec)))
        with self._changed:
            self._request, self._seek_s, self.paused = _Request(spec, settings), None, False
            self._wake()

    def pause(self, paused: bool = True) -> None:
        with self._changed:
            self.paused = paused
            self._changed.notify_all()

    def seek(self, time_s: float) -> None:
        """While paused, this gives one frame."""
        with self._changed:
            self._seek_s = time_s
            self._changed.notify_all()

    def add_sink(self, sink: Sink, on_failure: Callable[[str], None] | None = None) -> None:
        """A sink that raises is closed and dropped, and `on_failure`, or else `on_message`, hears why."""
        with self._sinks_lock:
            self._sinks[sink] = on_failure or self._on_message

    def remove_sink(self, sink: Sink) -> None:
        """Close the sink, unless it has been dropped already. It is never written to afterwards."""
        with self._sinks_lock:
            attached = self._sinks.pop(sink, None)
        if attached:
            sink.close()

    def stop(self) -> None:
        """End the thread, and close the source and the sinks."""
        with self._changed:
            self._stopping, self._request = True, None
            self._wake()
        self._thread.join()
        self.status = Status("idle")
        for sink, on_failure in list(self._sinks.items()):
            try:
                self.remove_sink(sink)
            except (GazelineError, OSError) as error:
                on_failure(describe(error))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _wake(self) -> None:
        self._changed.notify_all()
        if source := self.source:
            source.interrupt()

    def _wait(self, until: Callable[[], object] = lambda: False, timeout_s: float | None = None) -> bool:
        """False as soon as the source that is playing is no longer wanted."""
        with self._changed:
            self._changed.wait_for(lambda: self._request is not self._playing or self._stopping or until(), timeout_s)
            return self._request is self._playing and not self._stopping

    def _report(self, status: Status) -> None:
        if status != self.status and self._request is self._playing:
            self.status = status
            self._on_status(status)

    def _work(self) -> None:
        while not self._wait() and (request := self._request):
            self._playing, self.newest = request, None
            self._report(Status("opening"))
            # A camera that comes back goes on counting its frames where it stopped.
            numbers = count()
            while not self._try(request, numbers) and self._wait(timeout_s=RETRY_S):
                pass

    def _try(self, request: _Request, numbers: Iterator[int]) -> bool:
        """False if a camera was lost."""
        try:
            with open_source(request.spec, request.settings) as self.source:
                self.source.notify = self._on_message
                self._play(self.source, numbers)
        except Exception as error:
            expected = isinstance(error, GazelineError | OSError)
            if not expected:
                _log.exception("tracking failed")
            lost = expected and is_camera(request.spec)
            self.newest = None
            self._report(Status("lost" if lost else "failed", describe(error)))
            return not lost
        finally:
            self.source = None
        return True

    def _play(self, source: Source, numbers: Iterator[int]) -> None:
        _introduce(source, self.tracker)
        frames, pace, ended = iter(source), Pace(), False

        def has_work() -> bool:
            return self._seek_s is not None or not (self.paused or ended)

        while self._wait(has_work):
            with self._changed:
                if self._request is not self._playing:
                    return
                seek_s, self._seek_s = self._seek_s, None
            if seek_s is not None and not source.live:
                source.seek(seek_s)
                self.tracker.reset()
                frames, pace, ended = iter(source), Pace(), False
            if (frame := next(frames, None)) is None:
                ended = True
                self._report(Status("ended"))
            elif source.live:
                self._track(replace(frame, index=next(numbers)), frame.position_s)
            # Whoever records or streams a file wants every frame of it, even if that slows it down.
            elif (due_s := pace.due_s(frame, now_s(), may_skip=not self._sinks)) and self._sleep_until(due_s):
                self._track(frame, due_s)

    def _sleep_until(self, due_s: float) -> bool:
        """False if a seek or another source came first."""
        return self._wait(lambda: self._seek_s is not None, due_s - now_s()) and self._seek_s is None

    def _track(self, frame: Frame, captured_s: float) -> None:
        tracked = self.tracker.track(frame)
        self.newest, self.captured_s = tracked, captured_s
        self._report(Status("running"))
        with self._sinks_lock:
            for sink, on_failure in list(self._sinks.items()):
                try:
                    sink.write(tracked)
                except Exception as error:
                    with suppress(GazelineError, OSError):
                        self.remove_sink(sink)
                    on_failure(describe(error))
        self._on_result(tracked)
