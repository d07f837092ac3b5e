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
from gazeline.recording.samples import Samples, rows_with_points, unchecked_faces, users_samples
from gazeline.recording.sidecar import Sidecar, sidecar_beside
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
    strangers: list[int]
    """The faces that took the seat and passed no check. Their gaze is not in `samples`."""
    warnings: list[str]

    @property
    def has_points(self) -> bool:
        return bool(rows_with_points(self.rows).any())

    @cached_property
    def samples(self) -> Samples:
        return users_samples(self.rows, self.strangers)


def read_recorded(
    csv: Path, markers: Path | None = None, columns: Collection[str] = COLUMNS, same_person: bool = False
) -> Recorded:
    """Read a gaze CSV and whatever lies beside it.

    `markers` names another file of markers. With `same_person`, every face that was in the seat is the user's.
    """
    rows, sidecar = read_gaze(csv, columns), sidecar_beside(csv)
    time_s = rows.numbers["time_s"]
    if len(rows) < 2:
        raise NoGazeError(f"{csv}: fewer than two rows of gaze")
    repeated = (np.diff(time_s) == 0) & (np.diff(np.nan_to_num(rows.column("face_id"))) == 0)
    if time_s[0] == time_s[-1] or repeated.sum() > 0.1 * len(rows):
        raise GazelineError(f"{csv}: many rows share a time_s; save the times with all their decimals")
    if markers is None and csv.with_suffix(MARKERS_SUFFIX).exists():
        markers = csv.with_suffix(MARKERS_SUFFIX)
    events = read_markers(markers, time_s[0]) if markers else []
    warnings = check_clock(markers, events, time_s[0], time_s[-1]) if markers else []
    strangers = [] if same_person else unchecked_faces(rows, sidecar.seat if sidecar else [])
    if strangers:
        theirs = np.isin(rows.column("face_id"), strangers) & rows_with_points(rows)
        since_s = time_s[theirs][0] - time_s[0]
        warnings.append(
            f"{theirs.sum()} frames from {since_s:.1f} s after the start are left out: the face in the seat "
            f"(face_id {strangers[0]}) may be someone else's. If it is the same person, give --same-person"
        )
    return Recorded(rows, events, sidecar, strangers, warnings)
