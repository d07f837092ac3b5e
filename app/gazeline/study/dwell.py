"""How long, how often and how soon each area was looked at."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeline.study.areas import Area
from gazeline.study.showings import Showing


@dataclass(frozen=True)
class Dwell:
    dwell_s: float | None = None
    fixations: int | None = None
    visits: int | None = None
    first_fixation_s: float | None = None
    """From the start of the showing in which it came."""


def measure_dwell(parts: Sequence[Area], showings: Sequence[Showing]) -> Dwell:
    """On one area, summed over one participant's showings of its stimulus."""
    dwell_s, fixations, visits, first_s = 0.0, 0, 0, None
    for showing in showings:
        inside = np.any([part.contains(showing.centres_px) for part in parts], axis=0)
        hits = [showing.trial.fixations[index] for index in np.flatnonzero(inside)]
        dwell_s += sum(hit.duration_s for hit in hits)
        fixations += len(hits)
        visits += int((np.diff(inside.astype(int), prepend=0) == 1).sum())
        if hits and first_s is None:
            first_s = hits[0].start_s - showing.start_s
    return Dwell(dwell_s, fixations, visits, first_s)
