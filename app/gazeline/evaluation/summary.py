"""The figures of an evaluation. One that the labels or the answers leave undefined is None."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np

from gazeline.evaluation.outcomes import Measure, Outcomes

FORMAT_VERSION = 1
_HEAD_STEP_DEG, _GAZE_STEP_DEG = 15, 5
_LEAST_SPREAD = {"deg": 1.0, "px": 20.0}
"""A slope through labels with a smaller standard deviation would be noise."""


@dataclass(frozen=True)
class Score:
    rows: int
    answered: int
    share_answered: float | None
    mean_error_deg: float | None
    median_error_deg: float | None
    mean_error_px: float | None
    median_error_px: float | None
    mean_uncertainty_deg: float | None


@dataclass(frozen=True)
class Axis:
    unit: str
    gain: float | None
    """The slope of predicted against true."""
    bias: float | None
    """The mean of predicted minus true."""
    subject_bias_spread: float | None
    """The standard deviation, between subjects, of each one's own bias."""


@dataclass(frozen=True)
class Summary:
    folder: str
    model: str
    calibrated: bool
    folder_rows: int
    score: Score
    mean_of_subjects_deg: float | None
    """Each subject counts once, as in leave-one-subject-out figures."""
    axes: dict[str, Axis]
    by: dict[str, dict[str, Score]]
    """Scores by what the rows are grouped by, then by group."""

    def to_json(self) -> str:
        fields = asdict(self)
        score, axes, groups = fields.pop("score"), fields.pop("axes"), fields.pop("by")
        tables = {f"by_{name}": scores for name, scores in groups.items()}
        return json.dumps({"format_version": FORMAT_VERSION, **fields, **score, "axes": axes, **tables}, indent=2)


def summarise(outcomes: Outcomes, folder: str, model: str) -> Summary:
    subjects = _groups(outcomes.subjects)
    recordings = _groups(outcomes.subjects + ": " + outcomes.recordings)
    groups = {
        "subject": subjects,
        "recording": recordings if len(recordings) > len(subjects) else {},
        "head_yaw": _angle_groups(outcomes.head_deg[:, 0], _HEAD_STEP_DEG),
        "head_pitch": _angle_groups(outcomes.head_deg[:, 1], _HEAD_STEP_DEG),
        "gaze_yaw": _angle_groups(outcomes.directions.true[:, 0], _GAZE_STEP_DEG),
        "gaze_pitch": _angle_groups(outcomes.directions.true[:, 1], _GAZE_STEP_DEG),
        "uncertainty": _fifths(outcomes.uncertainty_deg),
    }
    by = {name: {key: _score(outcomes, rows) for key, rows in each.items()} for name, each in groups.items()}
    axes = {
        name: _axis(measure, column, list(subjects.values()))
        for measure in (outcomes.directions, outcomes.points)
        if not np.isnan(measure.true).all()
        for column, name in enumerate(measure.axes)
    }
    subject_means_deg = np.array([score.mean_error_deg for score in by["subject"].values()], float)
    whole = _score(outcomes, np.arange(len(outcomes.indices)))
    return Summary(
        folder, model, outcomes.calibrated, outcomes.folder_rows, whole, _of_known(np.mean, subject_means_deg), axes, by
    )


def _score(outcomes: Outcomes, rows: np.ndarray) -> Score:
    errors_deg, errors_px = outcomes.directions.errors[rows], outcomes.points.errors[rows]
    return Score(
        rows=len(rows),
        answered=int(outcomes.answered[rows].sum()),
        share_answered=_of_known(np.mean, outcomes.answered[rows]),
        mean_error_deg=_of_known(np.mean, errors_deg),
        median_error_deg=_of_known(np.median, errors_deg),
        mean_error_px=_of_known(np.mean, errors_px),
        median_error_px=_of_known(np.median, errors_px),
        mean_uncertainty_deg=_of_known(np.mean, outcomes.uncertainty_deg[rows]),
    )


def _axis(measure: Measure, column: int, subjects: list[np.ndarray]) -> Axis:
    true, predicted = measure.true[:, column], measure.predicted[:, column]
    offsets = predicted - true
    known = ~np.isnan(offsets)
    spread_out = known.sum() > 2 and true[known].std() >= _LEAST_SPREAD[measure.unit]
    own_biases = [bias for rows in subjects if (bias := _of_known(np.mean, offsets[rows])) is not None]
    return Axis(
        unit=measure.unit,
        gain=float(np.polyfit(true[known], predicted[known], 1)[0]) if spread_out else None,
        bias=_of_known(np.mean, offsets),
        subject_bias_spread=float(np.std(own_biases, ddof=1)) if len(own_biases) > 1 else None,
    )


def _of_known(statistic: Callable[[np.ndarray], float], values: np.ndarray) -> float | None:
    known = values[~np.isnan(values)]
    return float(statistic(known)) if len(known) else None


def _groups(keys: np.ndarray) -> dict[str, np.ndarray]:
    """The rows of each key, in the order that the keys first appear."""
    groups: dict[str, list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    return {key: np.array(rows) for key, rows in groups.items()}


def _angle_groups(angles_deg: np.ndarray, step_deg: int) -> dict[str, np.ndarray]:
    """By the nearest multiple of the step; rows with no angle are in no group."""
    nearest_deg = np.round(angles_deg / step_deg) * step_deg
    known_deg = np.unique(nearest_deg[~np.isnan(nearest_deg)])
    return {str(int(each)): np.flatnonzero(nearest_deg == each) for each in known_deg}


def _fifths(uncertainty_deg: np.ndarray) -> dict[str, np.ndarray]:
    known = np.flatnonzero(~np.isnan(uncertainty_deg))
    ranked = known[np.argsort(uncertainty_deg[known], kind="stable")]
    return {str(number): rows for number, rows in enumerate(np.array_split(ranked, 5), 1)} if len(known) >= 5 else {}
