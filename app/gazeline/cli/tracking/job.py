"""One source tracked to its end, as a client of Live."""

import math
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Self

from gazeline.errors import GazelineError
from gazeline.live.live import Live, Result
from gazeline.live.playback import Status
from gazeline.live.sink import Sink
from gazeline.sources import SourceSettings, SourceSpec
from gazeline.tracker import Tracker


class Job:
    """Making one waits until the source has a frame to give, so that no older output is touched in vain.

    Leaving it finishes every sink, and raises what ended the job early.
    """

    def __init__(
        self, spec: SourceSpec, settings: SourceSettings, tracker: Tracker, say: Callable[[str], object], pictures: bool
    ) -> None:
        self.live = Live(None, tracker=tracker)
        self.live.keeps_pictures = pictures
        self.frames = self.with_face = 0
        self.lens_assumed = False
        self._position_s = 0.0
        self._ticks: SimpleQueue[bool] = SimpleQueue()
        self._ends: list[str] = []
        self.live.subscribe(self._count, self._watch, say)
        try:
            began = self.live.open(spec, settings, paced=False, paused=True).result()
            if began.state != "ready" or not self.live.source:
                raise GazelineError(began.message or f"{spec}: it holds no frame")
        except BaseException:
            self.live.close()
            raise
        self.source = self.live.source

    def add(self, sink: Sink, drawn: bool = False) -> None:
        """If it fails the job ends, and a file waits for it."""
        self.live.add_sink(sink, self.stop, drawn, holds_back=not self.source.live)

    def run(self) -> Iterator[bool]:
        """Start, and yield once for each frame."""
        self.live.pause(self.stopped)
        return iter(self._ticks.get, False)

    def stop(self, failure: str = "") -> None:
        """From any thread, or a signal's handler."""
        self._ends.append(failure)
        self._ticks.put(False)

    @property
    def stopped(self) -> bool:
        return bool(self._ends)

    @property
    def share(self) -> float:
        """How much of a file is done, where it tells its duration."""
        return min(self._position_s / (self.source.duration_s or math.inf), 1.0)

    @property
    def tally(self) -> str:
        return f"{self.frames} frame{'s' * (self.frames != 1)}, {self.with_face} with a face"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.live.close()
        if not kind and self.live.sink_errors:
            raise self.live.sink_errors[0]
        if not kind and self._ends and self._ends[0]:
            raise GazelineError(self._ends[0])

    def _count(self, result: Result) -> None:
        self.frames, self.with_face = self.frames + 1, self.with_face + bool(result.tracked.faces)
        self.lens_assumed = result.tracked.frame.camera.assumed
        self._position_s = result.tracked.frame.position_s
        self._ticks.put(True)

    def _watch(self, status: Status) -> None:
        if status.state in ("ended", "lost", "failed"):
            self.stop(status.message)
