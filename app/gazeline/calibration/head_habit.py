"""Most people turn the head some way towards what they look at, so its pose is a second, rough reading of gaze.

It counts only as far as the looks show the habit, the eyes are hard to read, and the two readings agree.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

LEAST_WANDER_DEG = 2.0
"""However faithfully the head followed a few targets, it is not bound to them."""
WANDER_PRIOR_LOOKS = 3.0
SHARE_SPREAD = 0.5
TAILS = 4.0


@dataclass(frozen=True, eq=False)
class HeadHabit:
    """On each axis, head = rest + share × gaze + wander."""

    rest_deg: np.ndarray
    share: np.ndarray
    wander_deg2: np.ndarray

    @classmethod
    def fit(cls, head_deg: np.ndarray, true_deg: np.ndarray) -> Self:
        count, trust = len(head_deg), np.ones_like(head_deg)
        wander_deg2 = np.full(2, LEAST_WANDER_DEG**2)
        for _ in range(5):
            mean_head, mean_true = (np.average(angles, 0, trust) for angles in (head_deg, true_deg))
            head, true = head_deg - mean_head, true_deg - mean_true
            share = ((trust * true * head).sum(0) / ((trust * true**2).sum(0) + wander_deg2 / SHARE_SPREAD**2)).clip(0)
            squares = (head - share * true) ** 2
            prior = WANDER_PRIOR_LOOKS * LEAST_WANDER_DEG**2
            wander_deg2 = ((trust * squares).sum(0) + prior) / (count - 2 + WANDER_PRIOR_LOOKS)
            trust = (TAILS + 1) / (TAILS + squares / wander_deg2)
        return cls(mean_head - share * mean_true, share, wander_deg2.clip(LEAST_WANDER_DEG**2) * (1 + 2 / count))

    def fuse(self, gaze_deg: np.ndarray, variance: np.ndarray, head_deg: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gaze and its variance, with what the head adds."""
        surprise_deg = head_deg - self.rest_deg - self.share * gaze_deg
        explained = self.share**2 * variance
        distance = (surprise_deg**2 / (explained + self.wander_deg2)).sum(-1, keepdims=True)
        # A head that points somewhere else is being turned for some other reason.
        total = explained + self.wander_deg2 * (TAILS + distance) / (TAILS + 2)
        return gaze_deg + self.share * variance / total * surprise_deg, variance * (1 - explained / total)
