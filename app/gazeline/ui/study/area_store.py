"""`areas.csv` while it is edited: every change is saved at once, and can be undone."""

from dataclasses import replace
from itertools import count

import cv2
import numpy as np

from gazeline.study.areas import Area
from gazeline.study.folder import Study

LEAST_PX = 2


class AreaStore:
    def __init__(self, study: Study) -> None:
        self.areas: list[Area] = []
        self._study, self._path = study, study.root / "areas.csv"
        self._earlier: list[list[Area]] = []
        self._read: bytes | None = None

    @property
    def is_stale(self) -> bool:
        """It has not been read, or another program has changed it since."""
        return self._content() != self._read

    def load(self) -> None:
        content = self._content()
        self.areas, self._earlier, self._read = self._study.areas(), [], content

    def unused_name(self, stimulus: str) -> str:
        taken = {area.name for area in self.areas if area.stimulus == stimulus}
        return next(name for number in count(1) if (name := f"Area {number}") not in taken)

    def save(self, areas: list[Area]) -> None:
        """Ask `is_stale` first, as before an `undo`."""
        before = self.areas
        self._write(areas)
        self._earlier.append(before)

    def undo(self) -> None:
        if self._earlier:
            self._write(self._earlier[-1])
            self._earlier.pop()

    def _write(self, areas: list[Area]) -> None:
        self._study.save_areas(areas)
        self.areas, self._read = areas, self._content()

    def _content(self) -> bytes:
        return self._path.read_bytes() if self._path.exists() else b""


def width_px(area: Area) -> float:
    """Across its narrowest way."""
    return min(cv2.minAreaRect(area.outline_px.astype(np.float32))[1])


def is_too_small(area: Area, accuracy_px: float | None) -> bool:
    """A look at its very middle would land outside it, with the usual error."""
    return accuracy_px is not None and width_px(area) < 2 * accuracy_px


def with_points(area: Area, points_px: np.ndarray) -> Area:
    return replace(area, points_px=tuple((x, y) for x, y in np.round(points_px).tolist()))


def moved(area: Area, shift_px: np.ndarray, size_px: tuple[int, int]) -> Area:
    """It stops at the stimulus's edge, or where it is if it is already past that."""
    low, high = area.outline_px.min(0), area.outline_px.max(0)
    return with_points(
        area, np.add(area.points_px, np.clip(shift_px, np.minimum(-low, 0), np.maximum(size_px - high, 0)))
    )


def grown(area: Area, growth_px: np.ndarray) -> Area:
    """From its top left corner."""
    low, extent_px = area.outline_px.min(0), np.ptp(area.outline_px, axis=0)
    return with_points(area, low + (area.points_px - low) * np.maximum(extent_px + growth_px, LEAST_PX) / extent_px)


def with_corner(area: Area, corner: int, point_px: np.ndarray) -> Area:
    """`corner` counts along the outline."""
    outline_px = area.outline_px
    if len(area.points_px) == 2:
        return with_points(area, np.array([outline_px[corner - 2], point_px]))
    outline_px[corner] = point_px
    return with_points(area, outline_px)
