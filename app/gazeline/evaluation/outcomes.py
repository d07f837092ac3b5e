"""Labels and predictions side by side."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from gazeline.geometry.angles import angle_between_deg, to_angles_rad
from gazeline.labelled.folder import LabelledFolder
from gazeline.labelled.row import GAZE_COLUMNS, TARGET_COLUMNS
from gazeline.sample import GazeSample

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Measure:
    """One kind of label, directions or screen points, for each scored row. What is unknown is NaN."""

    unit: str
    axes: tuple[str, str]
    true: np.ndarray
    predicted: np.ndarray
    errors: np.ndarray


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The scored rows: those that have a label and that no calibration learnt from."""

    indices: np.ndarray
    """Of each row in the folder."""
    subjects: np.ndarray
    recordings: np.ndarray
    """Empty text where the folder names none."""
    answered: np.ndarray
    head_deg: np.ndarray
    """Yaw and pitch: the folder's where it gives them, else the tracker's."""
    uncertainty_deg: np.ndarray
    directions: Measure
    points: Measure
    calibrated: bool
    folder_rows: int

    @property
    def measures(self) -> list[Measure]:
        """Those with an error for some row."""
        return [measure for measure in (self.directions, self.points) if not np.isnan(measure.errors).all()]


def compare(folder: LabelledFolder, samples: Sequence[GazeSample], calibrated: bool) -> Outcomes:
    """`samples` has one for each of the folder's rows, in their order."""
    table = folder.rows.table
    gaze, target_px = table.together(GAZE_COLUMNS), table.together(TARGET_COLUMNS[:2])
    labelled = ~np.isnan(gaze[:, 0]) | ~np.isnan(target_px[:, 0])
    learnt_from = (table.column("calibration") == 1) & calibrated
    indices = np.flatnonzero(labelled & ~learnt_from)
    gaze, target_px = gaze[indices], target_px[indices]
    if calibrated:
        samples = _calibrated_only(folder, samples, labelled & learnt_from)

    def predicted(*columns: str) -> np.ndarray:
        values = attrgetter(*columns)
        return np.array([values(samples[index]) for index in indices.tolist()], np.float64).reshape(-1, len(columns))

    direction, point_px = predicted(*GAZE_COLUMNS), predicted("screen_x_px", "screen_y_px")
    true_deg, predicted_deg = np.degrees(to_angles_rad([gaze, direction]))
    head_columns = ("head_yaw_deg", "head_pitch_deg")
    given_head_deg = np.column_stack([table.column(name)[indices] for name in head_columns])
    needs_point = np.isnan(gaze[:, 0]) & calibrated

    if not labelled.all():
        _log.warning("%s: %d rows have no label, and are not scored", table.path, (~labelled).sum())
    if np.isnan(gaze[:, 0]).any() and not calibrated:
        _log.warning("%s: labels that are screen points give an error only with --calibrate", table.path)
    if (gaze[:, 2] > 0).sum() > (gaze[:, 2] < 0).sum():
        _log.warning("%s: most labels point away from the camera; a gaze towards it has gaze_z below 0", table.path)
    return Outcomes(
        indices=indices,
        subjects=np.array(table.text["subject"], object)[indices],
        recordings=np.array(table.text.get("recording", [""] * len(table)), object)[indices],
        answered=~np.isnan(np.where(needs_point, point_px[:, 0], direction[:, 0])),
        head_deg=np.where(np.isnan(given_head_deg), predicted(*head_columns), given_head_deg),
        uncertainty_deg=predicted("uncertainty_deg")[:, 0],
        directions=Measure("deg", ("yaw", "pitch"), true_deg, predicted_deg, angle_between_deg(gaze, direction)),
        points=Measure("px", ("screen_x", "screen_y"), target_px, point_px, np.hypot(*(point_px - target_px).T)),
        calibrated=calibrated,
        folder_rows=len(table),
    )


def _calibrated_only(folder: LabelledFolder, samples: Sequence[GazeSample], to_fit: np.ndarray) -> list[GazeSample]:
    """A recording that gave nothing to fit has no calibrated gaze, so its rows count as not answered."""
    kept = list(samples)
    for recording in folder.recordings():
        if all(samples[index].gaze_x is None for index in recording if to_fit[index]):
            name = folder.rows[recording[0]].recording
            _log.warning("%s counts as not answered: no calibration row shows a face with open eyes", name)
            for index in recording:
                kept[index] = replace(samples[index], gaze_x=None, gaze_y=None, gaze_z=None, uncertainty_deg=None)
    return kept
