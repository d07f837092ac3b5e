"""The one owner of the source, the tracker, the profile in use, the gaze that is drawn, and the sinks."""

from __future__ import annotations  # So that a signature can be inspected before its types are imported.

import atexit
import logging
import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Eye
from gazeline.errors import GazelineError
from gazeline.face.observation import Observation
from gazeline.gaze.smoothing import Smoother
from gazeline.live.awake import Awake
from gazeline.live.playback import Playback, Status
from gazeline.live.reading import Seen, read_ahead
from gazeline.live.sink import Sink, SinkQueue
from gazeline.sample import GazeSample
from gazeline.sources import Source, SourceSettings, SourceSpec
from gazeline.sources.clock import now_s
from gazeline.sources.frame import Frame
from gazeline.sources.source import DEFAULT_SETTINGS
from gazeline.tracker import Tracked, Tracker

if TYPE_CHECKING:
    from gazeline.live.calibrating import Show
    from gazeline.procedures.runs import Outcome

ABSENCE_S = 60.0
"""For streams, the display may sleep and lock once nobody has been seen for this long."""
_FAR_BEHIND = "writing has fallen far behind, so a video will lack some pictures; no row of gaze is lost"

type Listener[News] = Callable[[News], object] | None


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
        self.keeps_pictures = True
        """If not, a file that is opened to run flat out gives results with empty pictures, in less time."""
        self.sink_errors: list[Exception] = []
        """After `close`, what made sinks fail."""
        self._awake: Awake | None = None
        self._face_seen_s = -math.inf
        self._queues: dict[Sink, SinkQueue] = {}
        self._listeners: dict[object, dict[str, Listener[Any]]] = {}
        super().__init__()
        atexit.register(self.close)  # Else a program that ends without closing would lose what its sinks have queued.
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
        with self._changed:
            if sink not in self._queues:
                queue = SinkQueue(sink, on_failure or self._say, drawn, holds_back)
                if self.source:
                    queue.call("begin", self.source)
                self._queues[sink] = queue

    def remove_sink(self, sink: Sink) -> None:
        """Let it catch up, and close it. Raises if it has failed."""
        if (queue := self._queues.pop(sink, None)) and (error := queue.finish()):
            raise error

    def mark(self, label: str | int, time_s: float | None = None) -> None:
        """Mark this moment, or a time on the frames' clock, in every recording. For a file, now is its newest frame."""
        if time_s is None and (source := self.source) and source.live:
            time_s = now_s()
        self._call_sinks("mark", label, time_s)

    def calibrate(
        self,
        show: Show,
        size_px: tuple[int, int],
        name: str | Path | None = None,
        *,
        size_mm: tuple[float, float] | None = None,
        targets: int = 9,
        eye: Eye = "both",
        head_step: bool = True,
        moving: bool = False,
        replace: bool = False,
    ) -> Outcome:
        """Calibrate and validate on a screen of that size, calling `show(scene)` from this thread for every frame.

        A result that is `usable` becomes the profile in use, and is saved if it has a name.
        """
        from gazeline.calibration.store import profile_path
        from gazeline.live import calibrating
        from gazeline.procedures.runs import Plan

        plan = Plan(None if name is None else profile_path(name), targets, eye, head_step, moving)
        return calibrating.calibrate(self, show, Display((int(size_px[0]), int(size_px[1])), size_mm), plan, replace)

    def validate(self, show: Show) -> Outcome:
        """Measure the profile in use on fresh targets, and keep the figures with it."""
        from gazeline.live import calibrating

        return calibrating.validate(self, show)

    def correct_drift(self, show: Show) -> Outcome:
        """Shift the profile in use by one look at the screen's centre."""
        from gazeline.live import calibrating

        return calibrating.correct_drift(self, show)

    def close(self) -> None:
        """Let go of the source, and wait until every sink has caught up and is closed."""
        atexit.unregister(self.close)
        super().close()
        self._stay_awake(False)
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
        with self._changed:  # A sink that is being added hears of the source either here or there.
            self._call_sinks("begin", source)

    def _read_ahead(self, source: Source, aside: bool) -> Generator[Seen]:
        return read_ahead(source, self.tracker, aside, self.keeps_pictures)

    def _take(self, frame: Frame, faces: Sequence[Observation] | None, captured_s: float) -> None:
        tracked = self.tracker.track(frame) if faces is None else self.tracker.from_observations(frame, faces)
        queues = list(self._queues.values())
        if not self._wait(timeout_s=0):  # A sink added for the next source gets no frame of this one.
            return
        self.newest = result = Result(tracked, tracked.smoothed(self.smoother), captured_s)
        self._report(Status("running"))
        for queue in queues:
            whole = not queue.lost_pictures
            queue.write(result.drawn if queue.drawn else tracked)
            if whole and queue.lost_pictures:
                self._say(_FAR_BEHIND)
        if tracked.faces:
            self._face_seen_s = captured_s
        watched = captured_s - self._face_seen_s < ABSENCE_S
        self._stay_awake(any(watched or not queue.drops_oldest for queue in queues))
        self._tell("result", result)

    def _stay_awake(self, wanted: bool) -> None:
        if wanted and not self._awake:
            self._awake = Awake(display=self.paced or bool(self.source and self.source.live))
        elif self._awake and not wanted:
            self._awake.release()
            self._awake = None

    def _wants_every_frame(self) -> bool:
        return bool(self._queues)

    def _report(self, status: Status) -> bool:
        if status.state in ("opening", "lost", "failed"):
            self.newest = None
        if status.state in ("ended", "failed"):
            self._stay_awake(False)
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
