"""Tracking in the caller's own thread."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

from gazeline.live.reading import read_ahead
from gazeline.sample import GazeSample
from gazeline.sources import SourceSettings, SourceSpec, open_source
from gazeline.sources.source import DEFAULT_SETTINGS
from gazeline.tracker import Tracker


def make_tracker(*values: Any, **options: Any) -> Tracker:
    """The options are the fields of TrackerOptions."""
    return Tracker(*values, **options)


def track(source: SourceSpec = 0, settings: SourceSettings = DEFAULT_SETTINGS, **options: Any) -> Generator[GazeSample]:
    """The rows of the gaze CSV: every frame of a file, or a camera's newest. Leaving the loop closes the source."""
    with open_source(source, settings) as opened:
        tracker = Tracker(**options)
        tracker.begin(opened)
        if opened.live:
            seen = (tracker.observe(frame) for frame in opened)
        else:
            seen = read_ahead(opened, tracker, aside=settings.decoding_threads != 1, pictures=False)
        with closing(seen):
            for frame, faces in seen:
                yield from tracker.from_observations(frame, faces).samples
