"""What an importer offers: the data set in parts, each with its rows and their pictures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from gazeline.geometry.angles import to_angles_rad, unit
from gazeline.geometry.camera import Camera
from gazeline.labelled.row import Row
from gazeline.sources.lens import scaled

_LEAST_SHRUNK_SIDE_PX = 1200
_SEARCH_DEPTH = 6


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str
    """The same words for the same cause, so that causes can be counted."""
    detail: str = ""


@dataclass(frozen=True, eq=False)
class Pictures:
    image: np.ndarray | bytes
    """Pixels, or a file's bytes to keep as they are."""
    camera: Camera
    depth_mm: np.ndarray | None = None


class Part(Protocol):
    """One subject or session. Making one reads nothing."""

    name: str

    def rows(self) -> Iterator[Row | Skipped]:
        """Everything that the annotations list, without opening a picture."""

    def pictures(self, rows: Sequence[Row]) -> Iterator[Callable[[], Pictures]]:
        """For each of these rows in turn, the slow work that gives its pictures; that may run on any thread."""


def search(source: Path, pattern: str, every_depth: bool = False) -> list[Path]:
    """The shallowest matches, as an archive may unpack into folders of its own; or all, for a set in many archives."""
    found: list[Path] = []
    for depth in range(_SEARCH_DEPTH + 1):
        # macOS leaves "._name" files beside the real ones.
        found += [path for path in source.glob("*/" * depth + pattern) if not path.name.startswith(".")]
        if found and not every_depth:
            break
    return sorted(found)


def aimed(row: Row, eyes_mm: np.ndarray, target_mm: np.ndarray, nose: np.ndarray) -> Row | Skipped:
    """The row with its gaze from the eyes to the target, and the head angles of the way that the nose points."""
    if (
        not np.isfinite(np.array([eyes_mm, target_mm, nose])).all()
        or eyes_mm[2] <= 0
        or np.array_equal(eyes_mm, target_mm)
    ):
        return Skipped(row.file, "impossible eye or target position")
    yaw_deg, pitch_deg = np.degrees(to_angles_rad(nose)).tolist()
    return replace(row, gaze=unit(target_mm - eyes_mm), head_yaw_deg=yaw_deg, extra={"head_pitch_deg": pitch_deg})


def shrunk(image: np.ndarray, camera: Camera) -> Pictures:
    """A studio photograph reduced by a whole factor: the models see far less, and would decode it at every use."""
    factor = max(max(image.shape) // _LEAST_SHRUNK_SIDE_PX, 1)
    height, width = image.shape[0] // factor, image.shape[1] // factor
    small = cv2.resize(image[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA)
    return Pictures(small, scaled(camera, np.full(2, 1 / factor)))
