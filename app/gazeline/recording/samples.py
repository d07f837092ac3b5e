"""The user's gaze on the screen, as arrays, picked from the rows of every face."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazeline.errors import GazelineError
from gazeline.storage.tables import Table

POINT_COLUMNS = ("screen_x_px", "screen_y_px")
SIZE_COLUMNS = ("screen_width_px", "screen_height_px")
SCREEN_COLUMNS = ("face_id", "origin_z_mm", *POINT_COLUMNS, *SIZE_COLUMNS)
"""With time and status, all that is used here."""
MAX_SCREEN_PX = 16384
MAX_POINT_PX = 10_000_000


@dataclass(frozen=True, eq=False)
class Samples:
    time_s: np.ndarray
    """One entry for each frame, increasing."""
    status: np.ndarray
    points_px: np.ndarray
    """N × 2, NaN wherever the status is not `ok` or there is no point."""
    screen_size_px: tuple[int, int]

    @cached_property
    def valid(self) -> np.ndarray:
        return np.isfinite(self.points_px).all(1)

    @cached_property
    def period_s(self) -> float:
        return usual_period_s(self.time_s)

    @cached_property
    def end_s(self) -> np.ndarray:
        return frame_ends_s(self.time_s, self.period_s)


def usual_period_s(time_s: np.ndarray) -> float:
    """The usual time between frames, whatever was dropped."""
    steps_s = np.diff(time_s)
    middle_s = np.quantile(steps_s, 0.5, method="lower")
    # The median alone is off where stamps jitter or are rounded to milliseconds.
    return float(steps_s[abs(steps_s - middle_s) < middle_s / 2].mean())


def frame_ends_s(time_s: np.ndarray, period_s: float) -> np.ndarray:
    """A frame lasts one period, or until the next one."""
    return np.minimum(time_s + period_s, np.append(time_s[1:], np.inf))


def rows_with_points(table: Table) -> np.ndarray:
    return np.isfinite(table.column(POINT_COLUMNS[0]) + table.column(POINT_COLUMNS[1]))


def users_samples(table: Table, left_out: Collection[int] = ()) -> Samples:
    """A frame that shows only onlookers, or faces that are `left_out`, counts as one with no face."""
    table.require([*POINT_COLUMNS, *SIZE_COLUMNS])
    time_s, face_ids, status = table.numbers["time_s"], table.column("face_id"), np.array(table.text["status"], "U8")
    points_px = np.column_stack([table.numbers[name] for name in POINT_COLUMNS])
    table.refuse(abs(points_px).max(1) > MAX_POINT_PX, f"the point is past the limit of {MAX_POINT_PX:,} px")
    if not (has_point := rows_with_points(table) & ~np.isin(face_ids, list(left_out))).any():
        raise GazelineError(f"{table.path}: no row has a point on the screen; that takes a calibrated profile")
    points_px[(status != "ok") | ~has_point] = np.nan
    face = np.unique(face_ids, return_inverse=True)[1]
    face_points = np.bincount(face, has_point)[face]
    status[(face_points == 0) & ~np.isnan(face_ids)] = "no_face"
    order = np.lexsort([-face_points, ~has_point, time_s])
    rows = order[np.diff(time_s[order], prepend=-np.inf) > 0]
    return Samples(time_s[rows], status[rows], points_px[rows], _screen_size_px(table))


def _screen_size_px(table: Table) -> tuple[int, int]:
    sizes = np.column_stack([table.numbers[name] for name in SIZE_COLUMNS])
    if not (known := np.isfinite(sizes).all(1)).any():
        raise GazelineError(f"{table.path}: {' and '.join(SIZE_COLUMNS)} are empty")
    impossible = (sizes.min(1) < 1) | (sizes.max(1) > MAX_SCREEN_PX)
    table.refuse(impossible, f"a screen's side must be 1 to {MAX_SCREEN_PX} px")
    width, height = first = sizes[known.argmax()]
    table.refuse(known & (sizes != first).any(1), f"the screen is no longer {width:g}×{height:g} px")
    return round(width), round(height)
