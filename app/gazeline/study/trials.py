"""Markers cut a recording into trials."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gazeline.recording.markers import Marker
from gazeline.recording.recorded import Samples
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
    """Each marker starts a trial, which lasts until the next marker or the recording's end."""
    edges_s = np.clip([marker.time_s for marker in markers] + [np.inf], samples.time_s[0], samples.end_s[-1])
    rows = np.searchsorted(samples.time_s, edges_s)
    firsts = np.searchsorted([(fixation.start_s + fixation.end_s) / 2 for fixation in fixations], edges_s)
    trials = zip(markers, pairwise(edges_s.tolist()), pairwise(rows), pairwise(firsts), strict=True)
    return [
        Trial(number, marker.label, *span_s, slice(*own_rows), fixations[slice(*own_fixations)])
        for number, (marker, span_s, own_rows, own_fixations) in enumerate(trials, 1)
    ]
