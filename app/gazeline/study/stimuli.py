"""The pictures and videos of a study."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gazeline.errors import GazelineError
from gazeline.sources.images import read_image
from gazeline.sources.source import STILL_SUFFIXES
from gazeline.storage.suffixes import VIDEO_SUFFIXES

FILM_SUFFIXES = (*VIDEO_SUFFIXES, ".gif")
"""Of the stimuli that are played."""
STIMULUS_SUFFIXES = (*STILL_SUFFIXES, *FILM_SUFFIXES)


@dataclass(frozen=True)
class Stimulus:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in FILM_SUFFIXES

    @cached_property
    def size_px(self) -> tuple[int, int]:
        """As it is shown: upright, and with square pixels."""
        height, width = self.picture().shape[:2]
        return width, height

    def picture(self) -> np.ndarray:
        """BGR. Of a video, the frame in its middle."""
        if not self.is_video:
            return read_image(self.path)
        from gazeline.sources.video import Video

        with Video(self.path) as video:
            video.seek((video.duration_s or 0) / 2)
            if (frame := next(iter(video), None)) is None:
                raise GazelineError(f"{self.path}: no frame of it can be read")
            return frame.image


def is_stimulus_name(name: str) -> bool:
    return name.lower().endswith(STIMULUS_SUFFIXES) and not name.startswith(".")


class StimulusIndex:
    """Finds a stimulus by its name as someone typed it, or as another system spells it."""

    def __init__(self, stimuli: Iterable[Stimulus]) -> None:
        self._alike: dict[str, list[Stimulus]] = {}
        for stimulus in stimuli:
            self._alike.setdefault(_plain(stimulus.name), []).append(stimulus)

    def find(self, name: str) -> Stimulus | None:
        alike = self._alike.get(_plain(name), [])
        return alike[0] if len(alike) == 1 else next((each for each in alike if each.name == name), None)


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
