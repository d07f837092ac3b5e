"""A recording read back: its rows, the user's gaze on the screen as arrays, and the markers and sidecar."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.gaze_csv import read_gaze
from gazeline.recording.markers import MARKERS_SUFFIX, Marker, read_markers
from gazeline.recording.sidecar import SIDECAR_SUFFIX, Sidecar, read_sidecar
from gazeline.sample import COLUMNS
from gazeline.storage.tables import Table

POINT_COLUMNS = ("screen_x_px", "screen_y_px")
SIZE_COLUMNS = ("screen_width_px", "screen_height_px")
SCREEN_COLUMNS = ("face_id", *POINT_COLUMNS, *SIZE_COLUMNS)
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
    rows: Table
    """Of every face. `gaze_samples` makes GazeSamples of them again."""
    samples: Samples
    markers: list[Marker]
    sidecar: Sidecar | None


def read_recorded(csv: Path, markers: Path | None = None, columns: Collection[str] = COLUMNS) -> Recorded:
    """Read a gaze CSV and whatever lies beside it. `markers` names another file of markers."""
    rows = read_gaze(csv, columns)
    samples = _users_samples(rows)
    sidecar, own_markers = csv.with_suffix(SIDECAR_SUFFIX), csv.with_suffix(MARKERS_SUFFIX)
    markers = markers or (own_markers if own_markers.exists() else None)
    events = read_markers(markers) if markers else []
    first_s, last_s = samples.time_s[0], samples.end_s[-1]
    if events and (events[0].time_s > last_s + 1 or events[-1].time_s < first_s - 60):
        raise GazelineError(f"{markers}: no marker is near the gaze's times, {first_s:.1f} to {last_s:.1f} s")
    return Recorded(rows, samples, events, read_sidecar(sidecar) if sidecar.exists() else None)


def _users_samples(table: Table) -> Samples:
    """Where a frame shows several faces, the user is the one that has the most points on the screen."""
    table.require([*POINT_COLUMNS, *SIZE_COLUMNS])
    if len(table) < 2:
        raise GazelineError(f"{table.path}: fewer than two rows of gaze")
    time_s, face_ids, status = table.numbers["time_s"], table.column("face_id"), np.array(table.text["status"], "U8")
    points_px = np.column_stack([table.numbers[name] for name in POINT_COLUMNS])
    table.refuse(abs(points_px).max(1) > MAX_POINT_PX, f"the point is past the limit of {MAX_POINT_PX:,} px")
    if not (has_point := np.isfinite(points_px).all(1)).any():
        raise GazelineError(f"{table.path}: no row has a point on the screen; that takes a calibrated profile")
    points_px[(status != "ok") | ~has_point] = np.nan
    face = np.unique(face_ids, return_inverse=True)[1]
    face_points = np.bincount(face, has_point)[face]
    status[(face_points == 0) & ~np.isnan(face_ids)] = "no_face"  # An onlooker's blinks are not the user's.
    order = np.lexsort([-face_points, time_s])
    same_time = np.diff(time_s[order], prepend=-np.inf) == 0
    if same_time[1:].all() or (same_time & (np.diff(face[order], prepend=-1) == 0)).mean() > 0.1:
        raise GazelineError(f"{table.path}: many rows share a time_s; save the times with all their decimals")
    rows = order[~same_time]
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
