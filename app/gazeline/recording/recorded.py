"""A recording read back: one person's gaze on the screen as arrays, and the markers and sidecar beside it."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import get_args

import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.markers import MARKERS_SUFFIX, Marker, read_markers
from gazeline.recording.sidecar import SIDECAR_SUFFIX, Sidecar, read_sidecar
from gazeline.sample import Status
from gazeline.storage.tables import Table, read_table

STATUSES: tuple[str, ...] = get_args(Status)
POINT_COLUMNS = ("screen_x_px", "screen_y_px")
SIZE_COLUMNS = ("screen_width_px", "screen_height_px")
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
        """The usual time between frames, whatever was dropped."""
        steps_s = np.diff(self.time_s)
        middle_s = np.quantile(steps_s, 0.5, method="lower")
        # The median alone is off where stamps jitter or are rounded to milliseconds.
        return float(steps_s[abs(steps_s - middle_s) < middle_s / 2].mean())

    @cached_property
    def end_s(self) -> np.ndarray:
        """A sample lasts one period, or until the next one."""
        return np.minimum(self.time_s + self.period_s, np.append(self.time_s[1:], np.inf))


@dataclass(frozen=True, eq=False)
class Recorded:
    samples: Samples
    markers: list[Marker]
    sidecar: Sidecar | None


def read_recorded(csv: Path, markers: Path | None = None) -> Recorded:
    """Read a gaze CSV and whatever lies beside it. `markers` names another file of markers."""
    samples = read_samples(csv)
    sidecar, own_markers = csv.with_suffix(SIDECAR_SUFFIX), csv.with_suffix(MARKERS_SUFFIX)
    if markers is None and own_markers.exists():
        markers = own_markers
    marks = read_markers(markers) if markers else []
    first_s, last_s = samples.time_s[0], samples.end_s[-1]
    if marks and (marks[0].time_s > last_s + 1 or marks[-1].time_s < first_s - 60):
        raise GazelineError(f"{markers}: no marker is near the gaze's times, {first_s:.1f} to {last_s:.1f} s")
    return Recorded(samples, marks, read_sidecar(sidecar) if sidecar.exists() else None)


def read_samples(path: Path) -> Samples:
    numbers = ("time_s", *POINT_COLUMNS, *SIZE_COLUMNS)
    table = read_table(path, text=["status"], numbers=[*numbers, "face_id"], required=["status", *numbers])
    table = _without_cut_row(table)
    if len(table) < 2:
        raise GazelineError(f"{path}: fewer than two rows of gaze")
    time_s = table.numbers["time_s"]
    status = np.strings.lower(np.array(table.text["status"], "U16"))
    points_px = np.column_stack([table.numbers[name] for name in POINT_COLUMNS])
    _refuse(table, np.isnan(time_s), "time_s is empty; unrelated stills have no course in time")
    _refuse(table, np.diff(time_s, prepend=-np.inf) < 0, "time_s runs backwards; give one recording, sorted by time")
    _refuse(table, ~np.isin(status, STATUSES), f"status is none of {', '.join(STATUSES)}")
    _refuse(table, abs(points_px).max(1) > MAX_POINT_PX, f"the point is past the limit of {MAX_POINT_PX:,} px")
    has_point = np.isfinite(points_px).all(1)
    if not has_point.any():
        raise GazelineError(f"{path}: no row has a point on the screen; these need a face and a calibrated profile")
    points_px[(status != "ok") | ~has_point] = np.nan
    face_ids = table.numbers.get("face_id", np.full(len(table), np.nan))
    face = np.unique(face_ids, return_inverse=True)[1]
    face_points = np.bincount(face, has_point)[face]
    status[(face_points == 0) & ~np.isnan(face_ids)] = "no_face"  # An onlooker's blinks are not the user's.
    rows = _one_row_a_frame(table, face, face_points)
    if len(rows) < 2:
        raise GazelineError(f"{path}: all rows have the same time_s")
    return Samples(time_s[rows], status[rows], points_px[rows], _screen_size_px(table))


def _without_cut_row(table: Table) -> Table:
    """A power cut can stop a file in the middle of its last row, which then lacks its status or part of its size."""
    heights = table.numbers["screen_height_px"]
    if len(table) < 3 or (table.text["status"][-1].lower() in STATUSES and not heights[-1] < heights[-2]):
        return table
    text = {name: column[:-1] for name, column in table.text.items()}
    numbers = {name: column[:-1] for name, column in table.numbers.items()}
    return replace(table, lines=table.lines[:-1], text=text, numbers=numbers)


def _one_row_a_frame(table: Table, face: np.ndarray, face_points: np.ndarray) -> np.ndarray:
    """Where a frame shows several faces, the row of the one that has the most points on the screen."""
    time_s = table.numbers["time_s"]
    order = np.lexsort([-face_points, time_s])
    same_time = np.diff(time_s[order], prepend=-np.inf) == 0
    if (same_time & (np.diff(face[order], prepend=-1) == 0)).mean() > 0.1:
        raise GazelineError(f"{table.path}: many rows share a time_s; save the times with all their decimals")
    return order[~same_time]


def _screen_size_px(table: Table) -> tuple[int, int]:
    sizes = np.column_stack([table.numbers[name] for name in SIZE_COLUMNS])
    known = np.isfinite(sizes).all(1)
    if not known.any():
        raise GazelineError(f"{table.path}: {' and '.join(SIZE_COLUMNS)} are empty")
    impossible = (sizes.min(1) < 1) | (sizes.max(1) > MAX_SCREEN_PX)
    _refuse(table, impossible, f"a screen's side must be 1 to {MAX_SCREEN_PX} px")
    width, height = first = sizes[known.argmax()]
    _refuse(table, known & (sizes != first).any(1), f"the screen is no longer {width:g}×{height:g} px")
    return round(width), round(height)


def _refuse(table: Table, wrong: np.ndarray, cause: str) -> None:
    if wrong.any():
        raise table.error(int(wrong.argmax()), cause)
