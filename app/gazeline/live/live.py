"""The one owner of the source, the tracker, the profile in use, the gaze that is drawn, and the sinks."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

from gazeline.calibration.profile import Profile
from gazeline.errors import GazelineError
from gazeline.gaze.smoothing import Smoother
from gazeline.live.playback import Playback, Status
from gazeline.live.sink import Sink, SinkQueue
from gazeline.sample import GazeSample
from gazeline.sources import Source, SourceSettings, SourceSpec
from gazeline.sources.clock import now_s
from gazeline.sources.frame import Frame
from gazeline.sources.source import DEFAULT_SETTINGS
from gazeline.tracker import Tracked, Tracker

_News = TypeVar("_News")
Listener = Callable[[_News], object] | None


@dataclass(frozen=True)
class Result:
    tracked: Tracked
    drawn: Tracked
    """The same, with the gaze smoothed for showing."""
    captured_s: float
    """When, by the capture clock, the frame was taken or fell due."""


class Live(Playback):
    """Tracks in the background until closed, with a `tracker` or one made from the options.

    Given a source, it waits for the first frame, and raises GazelineError if there is none.
    """

    def __init__(
        self,
        source: SourceSpec | None = 0,
        settings: SourceSettings = DEFAULT_SETTINGS,
        tracker: Tracker | None = None,
        **options: Any,
    ) -> None:
        self.tracker = tracker or Tracker(**options)
        self.smoother = Smoother()
        self.newest: Result | None = None
        """None until the source has given a frame, and while a camera is lost."""
        self.sink_errors: list[Exception] = []
        """After `close`, what made sinks fail."""
        self._queues: dict[Sink, SinkQueue] = {}
        self._listeners: dict[object, dict[str, Listener[Any]]] = {}
        super().__init__()
        try:
            if source is not None and (failure := self.open(source, settings).result().message):
                raise GazelineError(failure)
        except BaseException:
            self.close()
            raise

    @property
    def latest(self) -> GazeSample | None:
        """The main person's newest sample, without waiting. None while the camera is lost."""
        if (status := self.status).state == "failed":
            raise GazelineError(status.message)
        return newest.tracked.samples[0] if (newest := self.newest) else None

    @property
    def running(self) -> bool:
        """False once a file has ended, and after `close`."""
        return self.status.state in ("running", "lost")

    @property
    def profile(self) -> Profile | None:
        return self.tracker.profile

    @profile.setter
    def profile(self, profile: Profile | None) -> None:
        self.tracker.profile = profile

    def subscribe(
        self, on_result: Listener[Result] = None, on_status: Listener[Status] = None, on_message: Listener[str] = None
    ) -> Callable[[], object]:
        """Listeners are called from the tracking thread, and must be quick. Call what this returns to end it."""
        self._listeners[key := object()] = {"result": on_result, "status": on_status, "message": on_message}
        return partial(self._listeners.pop, key, None)

    def add_sink(
        self, sink: Sink, on_failure: Listener[str] = None, drawn: bool = False, holds_back: bool = False
    ) -> None:
        """Give a sink every result from now on, smoothed if `drawn`. Tracking waits only for one that `holds_back`."""
        if sink not in self._queues:
            self._queues[sink] = queue = SinkQueue(sink, on_failure or self._say, drawn, holds_back)
            if source := self.source:
                queue.call("begin", source)

    def remove_sink(self, sink: Sink) -> None:
        """Let it catch up, and close it. Raises if it has failed."""
        if (queue := self._queues.pop(sink, None)) and (error := queue.finish()):
            raise error

    def mark(self, label: str | int, time_s: float | None = None) -> None:
        """Mark this moment, or a time on the frames' clock, in every recording. For a file, now is its newest frame."""
        if time_s is None and (source := self.source) and source.live:
            time_s = now_s()
        self._call_sinks("mark", label, time_s)

    def close(self) -> None:
        """Let go of the source, and wait until every sink has caught up and is closed."""
        super().close()
        self._call_sinks("close")
        while self._queues:
            self.sink_errors += filter(None, [self._queues.popitem()[1].finish()])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _begin(self, source: Source) -> None:
        source.notify = self._say
        self.tracker.begin(source)
        self.smoother.reset()
        self._call_sinks("begin", source)

    def _take(self, frame: Frame, captured_s: float) -> None:
        tracked = self.tracker.track(frame)
        self.newest = result = Result(tracked, tracked.smoothed(self.smoother), captured_s)
        self._report(Status("running"))
        for queue in list(self._queues.values()):
            queue.write(result.drawn if queue.drawn else tracked)
        self._tell("result", result)

    def _wants_every_frame(self) -> bool:
        return bool(self._queues)

    def _report(self, status: Status) -> bool:
        if status.state in ("opening", "lost", "failed"):
            self.newest = None
        return super()._report(status) and self._tell("status", status)

    def _call_sinks(self, name: str, *arguments: object) -> None:
        for queue in list(self._queues.values()):
            queue.call(name, *arguments)

    def _say(self, message: str) -> None:
        if not self._tell("message", message):
            logging.getLogger("gazeline").warning(message)

    def _tell(self, kind: str, news: object) -> bool:
        """Whether anyone listens."""
        return bool([listener(news) for each in list(self._listeners.values()) if (listener := each[kind])])
