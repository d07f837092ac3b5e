"""A recording read back: the rows of every face, the user's gaze on the screen, the markers and the sidecar."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.gaze_csv import read_gaze
from gazeline.recording.markers import Marker, check_clock, read_markers
from gazeline.recording.outputs import MARKERS_SUFFIX
from gazeline.recording.samples import Samples, rows_with_points, users_samples
from gazeline.recording.sidecar import Sidecar, sidecar_beside
from gazeline.recording.sitters import find_sitters
from gazeline.sample import COLUMNS
from gazeline.storage.tables import Table


class NoGazeError(GazelineError):
    """A recording that ended before it had two frames."""


@dataclass(frozen=True, eq=False)
class Recorded:
    rows: Table
    """Of every face. `gaze_samples` makes GazeSamples of them again."""
    markers: list[Marker]
    sidecar: Sidecar | None
    unchecked_faces: list[int]
    """They came to an empty seat and passed no check: the user back again, or someone else."""
    left_out_faces: list[int]
    """Their gaze is not in `samples`."""
    warnings: list[str]

    @property
    def has_points(self) -> bool:
        return bool(rows_with_points(self.rows).any())

    @cached_property
    def samples(self) -> Samples:
        return users_samples(self.rows, self.left_out_faces)

    @cached_property
    def unchecked(self) -> np.ndarray:
        """Which of the `samples` are gaze that may be someone else's."""
        theirs = np.isin(self.rows.column("face_id"), self.unchecked_faces) & rows_with_points(self.rows)
        return self.samples.valid & np.isin(self.samples.time_s, self.rows.numbers["time_s"][theirs])


def read_recorded(
    csv: Path, markers: Path | None = None, columns: Collection[str] = COLUMNS, checked_only: bool = False
) -> Recorded:
    """Read a gaze CSV and whatever lies beside it.

    `markers` names another file of markers. With `checked_only`, gaze that may be someone else's is left out.
    """
    rows, sidecar = read_gaze(csv, columns), sidecar_beside(csv)
    time_s = rows.numbers["time_s"]
    repeated = (np.diff(time_s) == 0) & (np.diff(np.nan_to_num(rows.column("face_id"))) == 0)
    if repeated.sum() > 0.1 * len(rows):
        raise GazelineError(f"{csv}: many rows share a time_s; save the times with all their decimals")
    if not len(rows) or time_s[0] == time_s[-1]:
        raise NoGazeError(f"{csv}: fewer than two rows of gaze at different times")
    if markers is None and csv.with_suffix(MARKERS_SUFFIX).exists():
        markers = csv.with_suffix(MARKERS_SUFFIX)
    events = read_markers(markers, time_s[0]) if markers else []
    warnings = check_clock(markers, events, time_s[0], time_s[-1]) if markers else []
    sitters = find_sitters(rows, sidecar.seat if sidecar else [])
    if sitters.background:
        warnings.append(f"{_gaze_of(rows, sitters.background)} is left out: that face is far behind the seat")
    if sitters.unchecked:
        fate = "is left out" if checked_only else "counts, unless you give --checked-only"
        cause = "may be someone else's: that face came to an empty seat and passed no check"
        warnings.append(f"{_gaze_of(rows, sitters.unchecked)} {cause}. It {fate}")
    left_out = sitters.background + (sitters.unchecked if checked_only else [])
    return Recorded(rows, events, sidecar, sitters.unchecked, left_out, warnings)


def _gaze_of(rows: Table, faces: list[int]) -> str:
    time_s = rows.numbers["time_s"]
    theirs_s = time_s[np.isin(rows.column("face_id"), faces) & rows_with_points(rows)] - time_s[0]
    who = f"face_id {faces[0]}" + (f" and {len(faces) - 1} more" if faces[1:] else "")
    return f"the gaze in {len(theirs_s)} frames from {theirs_s[0]:.1f} to {theirs_s[-1]:.1f} s after the start ({who})"
