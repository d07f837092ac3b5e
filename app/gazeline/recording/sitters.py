"""Which of a recording's faces were in the user's seat, and which of those may be someone else."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from gazeline.face.seat import LEANING_BACK, REACH_MM
from gazeline.face.track import MEMORY_S
from gazeline.recording.gaze_csv import rows_by_face
from gazeline.recording.samples import rows_with_points
from gazeline.recording.sidecar import SeatChange
from gazeline.storage.tables import Table


@dataclass(frozen=True)
class Sitters:
    """Faces with points on the screen that are not plainly the user's."""

    unchecked: list[int]
    """They came to an empty seat and passed no check: the user back again, or someone else."""
    background: list[int]
    """Far behind the seat, like a poster. Version 0.1 gave one points until somebody sat down."""


def find_sitters(table: Table, seat: Collection[SeatChange]) -> Sitters:
    """The user's faces are those that the sidecar calls checked. Failing that, it is the first that stayed."""
    time_s, distances_mm = table.numbers["time_s"], np.nan_to_num(table.column("origin_z_mm"))
    rows = rows_by_face(table, rows_with_points(table))
    usual_mm = {face: np.median(distances_mm[own]) for face, own in rows.items()}
    reach_mm = np.inf if seat else max(REACH_MM, LEANING_BACK * min(usual_mm.values(), default=0))
    seated = sorted((face for face in rows if usual_mm[face] <= reach_mm), key=lambda face: rows[face][0])
    users = {change.face_id for change in seat if change.checked}.intersection(seated)
    if seated and not users:
        stayed = (face for face in seated if np.ptp(time_s[rows[face]]) >= MEMORY_S)
        users = {next(stayed, max(seated, key=lambda face: len(rows[face])))}
    return Sitters([face for face in seated if face not in users], [face for face in rows if face not in seated])
