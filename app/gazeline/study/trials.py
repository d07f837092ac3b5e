"""Markers cut a recording into trials."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gazeline.recording.markers import Marker
from gazeline.recording.samples import Samples
from gazeline.study.fixations import Fixation


@dataclass(frozen=True)
class Trial:
    """A stretch of a recording, with the fixations whose middle lies in it."""

    number: int
    label: str
    start_s: float
    end_s: float
    rows: slice
    fixations: list[Fixation]


def whole_recording(samples: Samples, fixations: list[Fixation]) -> Trial:
    return Trial(0, "", float(samples.time_s[0]), float(samples.end_s[-1]), slice(None), fixations)


def split_into_trials(samples: Samples, fixations: list[Fixation], markers: list[Marker]) -> list[Trial]:
    """Each marker starts a trial, which lasts until its own end if it has one, the next marker or the last frame."""
    edges_s = np.array([marker.time_s for marker in markers] + [np.inf])
    ends_s = np.minimum(edges_s[1:], [np.inf if marker.end_s is None else marker.end_s for marker in markers])
    spans_s = np.column_stack([edges_s[:-1], ends_s]).clip(samples.time_s[0], samples.end_s[-1])
    rows = np.searchsorted(samples.time_s, spans_s).tolist()
    own = np.searchsorted([(fixation.start_s + fixation.end_s) / 2 for fixation in fixations], spans_s).tolist()
    return [
        Trial(index + 1, marker.label, start_s, end_s, slice(*rows[index]), fixations[slice(*own[index])])
        for index, (marker, (start_s, end_s)) in enumerate(zip(markers, spans_s.tolist(), strict=True))
    ]


def fixation_row(fixation: Fixation, trial: Trial | None) -> dict[str, Any]:
    """For `fixations.csv`."""
    where = {"trial": trial.number, "label": trial.label} if trial else {"trial": None, "label": None}
    return vars(fixation) | {"duration_s": fixation.duration_s} | where
