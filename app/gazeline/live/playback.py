"""A source played by a thread of its own: opening, pausing, seeking, and waiting for a camera that is lost."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count, islice
from typing import Literal

from gazeline.errors import GazelineError, describe
from gazeline.face.observation import Observation
from gazeline.live.reading import Seen, close_unwanted, open_aside
from gazeline.sources import Source, SourceSettings, SourceSpec, is_camera, open_source
from gazeline.sources.clock import now_s
from gazeline.sources.frame import Frame
from gazeline.sources.pace import Pace
from gazeline.sources.source import DEFAULT_SETTINGS

RETRY_S = 1.0


@dataclass(frozen=True)
class Status:
    state: Literal["idle", "opening", "ready", "running", "lost", "ended", "failed"]
    """A source opened paused is ready once it has a frame to give. A lost camera is tried again until it runs.
    An ended file can still be sought in; a failed one is closed."""
    message: str = ""


@dataclass(frozen=True, eq=False)
class _Request:
    spec: SourceSpec
    settings: SourceSettings
    starts_paused: bool
    first_status: Future[Status] = field(default_factory=Future)


class Playback(ABC):
    """Any thread may call its methods."""

    def __init__(self) -> None:
        self.source: Source | None = None
        self.status = Status("idle")
        self.paused = False
        self.paced = True
        """Whether a file plays at its own rate, or flat out."""
        self._changed = threading.Condition()
        self._request: _Request | None = None
        self._playing: _Request | None = None
        self._seek_s: float | None = None
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="gazeline-playback", daemon=True)
        self._thread.start()

    def open(
        self, spec: SourceSpec, settings: SourceSettings = DEFAULT_SETTINGS, paced: bool = True, paused: bool = False
    ) -> Future[Status]:
        """Change to another source, without waiting: the future tells how it began, or `idle` if it never did."""
        if is_camera(spec) and str(spec).isdecimal():
            from gazeline.sources.webcam import ask_for_permission

            ask_for_permission(int(str(spec)))
        with self._changed:
            self._seek_s, self.paced, self.paused = None, paced, paused
            self._ask_for(request := _Request(spec, settings, paused))
            if self._stopping:
                self._ask_for(None)
            return request.first_status

    def pause(self, paused: bool = True) -> None:
        with self._changed:
            self.paused = paused
            self._changed.notify_all()

    def seek(self, time_s: float) -> None:
        """While paused, this gives one frame."""
        with self._changed:
            self._seek_s = time_s
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._stopping = True
            self._ask_for(None)
        if threading.current_thread() is not self._thread:
            self._thread.join()
        self.status = Status("idle")

    @abstractmethod
    def _begin(self, source: Source) -> None:
        """The next frame has nothing to do with the last: the source is new, or was sought in."""

    @abstractmethod
    def _read_ahead(self, source: Source, aside: bool) -> Generator[Seen]:
        """The frames of a file that runs flat out."""

    @abstractmethod
    def _take(self, frame: Frame, faces: Sequence[Observation] | None, captured_s: float) -> None: ...

    @abstractmethod
    def _wants_every_frame(self) -> bool:
        """If so, a file is slowed down rather than have frames left out."""

    def _report(self, status: Status) -> bool:
        """Whether it is news."""
        with self._changed:
            if status == self.status or self._request is not self._playing:
                return False
            self.status = status
            if status.state != "opening":
                self._answer(status)
        return True

    def _answer(self, status: Status) -> None:
        if self._request and not self._request.first_status.done():
            self._request.first_status.set_result(status)

    def _ask_for(self, request: _Request | None) -> None:
        self._answer(Status("idle"))
        self._request = request
        self._changed.notify_all()
        if source := self.source:
            source.interrupt()

    def _wait(self, until: Callable[[], object] = lambda: False, timeout_s: float | None = None) -> bool:
        """False as soon as the source that is playing is no longer wanted."""
        with self._changed:
            self._changed.wait_for(lambda: self._request is not self._playing or self._stopping or until(), timeout_s)
            return self._request is self._playing and not self._stopping

    def _work(self) -> None:
        while not self._wait() and (request := self._request):
            self._playing, self.source = request, None
            self._report(Status("opening"))
            # A camera that comes back goes on counting its frames where it stopped.
            numbers = count()
            while not self._try(request, numbers) and self._wait(timeout_s=RETRY_S):
                pass

    def _try(self, request: _Request, numbers: Iterator[int]) -> bool:
        """False if a camera was lost."""
        try:
            if source := self._open(request):
                with source as self.source, ExitStack() as reading:
                    self._play(source, request, numbers, reading)
        except Exception as error:
            if not (expected := isinstance(error, GazelineError | OSError)):
                logging.getLogger("gazeline").exception("tracking failed")
            lost = expected and is_camera(request.spec)
            self._report(Status("lost" if lost else "failed", describe(error)))
            return not lost
        return True

    def _open(self, request: _Request) -> Source | None:
        """None if a camera is no longer wanted by the time it would open."""
        if not is_camera(request.spec):
            return open_source(request.spec, request.settings)
        opening = open_aside(partial(open_source, request.spec, request.settings))
        opening.add_done_callback(self._notify)
        if self._wait(opening.done):
            return opening.result()
        opening.add_done_callback(close_unwanted)
        return None

    def _notify(self, _: object) -> None:
        with self._changed:
            self._changed.notify_all()

    def _play(self, source: Source, request: _Request, numbers: Iterator[int], reading: ExitStack) -> None:
        def start() -> Iterator[Seen]:
            self._begin(source)
            if source.live or self.paced:
                return ((frame, None) for frame in source)
            return reading.enter_context(closing(self._read_ahead(source, request.settings.decoding_threads != 1)))

        frames, pace, ended = start(), Pace(), False
        if request.starts_paused and self._wait(timeout_s=0):
            frames = self._ready(frames)

        def has_work() -> bool:
            return self._seek_s is not None or not (self.paused or ended)

        while self._wait(has_work):
            with self._changed:
                if self._request is not self._playing:
                    return
                seek_s, self._seek_s = self._seek_s, None
            if seek_s is not None and not source.live:
                reading.close()
                source.seek(seek_s)
                frames, pace, ended = start(), Pace(), False
            frame, faces = next(frames, (None, None))
            if frame is None:
                ended = True
                self._report(Status("ended"))
            elif source.live:
                self._take(replace(frame, index=next(numbers)), faces, frame.position_s)
            elif not self.paced:
                self._take(frame, faces, now_s())
            elif (due_s := pace.due_s(frame, now_s(), not self._wants_every_frame())) and self._sleep_until(due_s):
                self._take(frame, faces, due_s)

    def _ready(self, frames: Iterator[Seen]) -> Iterator[Seen]:
        """The same frames, once the first has come."""
        first = list(islice(frames, 1))
        self._report(Status("ready" if first else "ended"))
        return chain(iter(first), frames)

    def _sleep_until(self, due_s: float) -> bool:
        """False if a seek or another source came first."""
        return self._wait(lambda: self._seek_s is not None, due_s - now_s()) and self._seek_s is None
