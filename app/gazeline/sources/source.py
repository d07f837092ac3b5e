"""What every source offers, and what a user may choose about one."""

import logging
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gazeline.errors import GazelineError
from gazeline.sources.frame import Frame

MAX_PIXELS = 80_000_000
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
STILL_SUFFIXES = (*IMAGE_SUFFIXES, ".heic", ".heif")
"""With those that are refused by name: taken for a video, a phone's HEIC would give one tile of the photograph."""

DEFAULT_SIZE_PX = (1280, 720)
DEFAULT_RATE_HZ = 30.0

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}

# OpenCV would add lines of its own to every message about a camera or a damaged picture.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


@dataclass(frozen=True)
class SourceSettings:
    """Size, rate and exposure are asked of cameras; files have their own."""

    camera_file: Path | None = None
    """Intrinsics of the picture as it is tracked, that is, after rotation."""
    size_px: tuple[int, int] | None = None
    rate_hz: float | None = None
    exposure_ms: float | None = None
    rotation_deg: int = 0
    """Clockwise, on top of any rotation that a file asks for."""
    decoding_threads: int | None = None
    """For a video. By default they follow the size of its pictures."""

    def __post_init__(self) -> None:
        if self.rotation_deg not in (0, *_TURNS):
            raise GazelineError(f"rotation must be 0, 90, 180 or 270, not {self.rotation_deg}")
        for name, value in ("rate", self.rate_hz), ("exposure", self.exposure_ms):
            if value is not None and not 0 < value < math.inf:
                raise GazelineError(f"{name} must be more than 0, not {value}")


DEFAULT_SETTINGS = SourceSettings()


@dataclass(frozen=True)
class CameraChoice:
    spec: str
    """What to give `open_source`."""
    name: str


class Source(AbstractContextManager["Source"]):
    """A context manager that iterates Frames. It raises GazelineError when it cannot give any more."""

    name: str
    live: bool = False
    length: int | None = None
    """How many frames there are, where that is known."""
    duration_s: float | None = None
    """None where `seek` does nothing."""
    paths: tuple[Path, ...] = ()
    """The files that it reads."""
    rate_hz: float | None = None
    """How many pictures a camera has lately taken each second, whether or not they were all read."""
    trouble: str = ""
    """Why nothing can be seen in a camera's pictures at the moment, as advice to the user."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.notify: Callable[[str], None] = logging.getLogger("gazeline").warning
        """Hears of trouble that does not end the source. Replace it to show that elsewhere."""

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def seek(self, time_s: float) -> None:
        """Make the next iterator start here."""

    def interrupt(self) -> None:
        """From any thread: end an iterator that waits for a camera."""

    def close(self) -> None:
        """Let go of the file or device."""

    def __exit__(self, *_: object) -> None:
        self.close()


def rotate(image: np.ndarray, clockwise_deg: int) -> np.ndarray:
    """An image turned by a multiple of 90°."""
    return cv2.rotate(image, _TURNS[clockwise_deg % 360]) if clockwise_deg % 360 else image


def check_file(path: Path) -> None:
    if not path.is_file():
        raise GazelineError(f"{path}: {'not a file' if path.exists() else 'no such file or folder'}")
    if path.stat().st_size == 0:
        raise GazelineError(f"{path}: the file is empty")


def check_size(path: Path, width_px: int, height_px: int) -> None:
    if width_px * height_px > MAX_PIXELS:
        raise GazelineError(f"{path}: {width_px}×{height_px} is past the limit of {MAX_PIXELS // 10**6} megapixels")
