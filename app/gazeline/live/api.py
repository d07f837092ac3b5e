"""Tracking from Python: `track` to iterate, and `Live` for a program that has a loop of its own."""

import threading
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypedDict, Unpack

from gazeline.errors import GazelineError
from gazeline.live.loop import Loop, Status, run
from gazeline.live.sink import Sink
from gazeline.sample import GazeSample
from gazeline.sources import Source, SourceSettings, SourceSpec, open_source
from gazeline.sources.source import DEFAULT_SETTINGS
from gazeline.tracker import Tracker

if TYPE_CHECKING:
    from gazeline.calibration.profile import Profile


class TrackerOptions(TypedDict, total=False):
    """The arguments of `make_tracker`."""

    model: str | Path
    device: str
    threads: int
    max_faces: int
    smoothing: float
    profile: "str | Path | Profile | None"


def make_tracker(
    model: str | Path = "auto",
    device: str = "auto",
    threads: int = 1,
    max_faces: int = 1,
    smoothing: float = 0.0,
    profile: "str | Path | Profile | None" = None,
) -> Tracker:
    """A Tracker whose profile may be given by name or path."""
    if isinstance(profile, str | Path):
        from gazeline.calibration.store import load_profile

        profile = load_profile(profile)
    return Tracker(model, device, threads, max_faces, smoothing, profile)


def track(
    source: SourceSpec = 0, settings: SourceSettings = DEFAULT_SETTINGS, **options: Unpack[TrackerOptions]
) -> Generator[GazeSample, None, None]:
    """The rows of the gaze CSV: every frame of a file, or a camera's newest. Leaving the loop closes the source."""
    with open_source(source, settings) as opened:
        for tracked in run(opened, make_tracker(**options)):
            yield from tracked.samples


class Live:
    """Tracks in the background until closed. Files play at their own rate, and a lost camera is waited for.

    Making one waits for the first frame, and raises GazelineError if there is none.
    """

    def __init__(
        self, source: SourceSpec = 0, settings: SourceSettings = DEFAULT_SETTINGS, **options: Unpack[TrackerOptions]
    ) -> None:
        self.tracker = make_tracker(**options)
        self.source: Source
        self._failure = ""
        self._begun = threading.Event()
        self._loop = Loop(self.tracker, on_status=self._note)
        try:
            self._loop.open(source, settings)
            self._begun.wait()
            if self._failure:
                raise GazelineError(self._failure)
        except BaseException:
            self.close()
            raise

    @property
    def latest(self) -> GazeSample | None:
        """The main person's newest sample, without waiting. None while the camera is lost."""
        if (status := self._loop.status).state == "failed":
            raise GazelineError(status.message)
        newest = self._loop.newest
        return newest.samples[0] if newest else None

    @property
    def running(self) -> bool:
        """False once a file has ended, and after `close`."""
        return self._loop.status.state in ("running", "lost")

    def add_sink(self, sink: Sink) -> None:
        """Give every result from now on to a sink, such as a Recording, which is closed with this object."""
        self._loop.add_sink(sink)

    def remove_sink(self, sink: Sink) -> None:
        """Close a sink earlier."""
        self._loop.remove_sink(sink)

    def close(self) -> None:
        self._loop.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _note(self, status: Status) -> None:
        if self._loop.source:
            self.source = self._loop.source
        if status.state != "opening" and not self._begun.is_set():
            self._failure = status.message
            self._begun.set()
