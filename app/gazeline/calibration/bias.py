"""How the gaze model errs on one person, to first order: reading = true gaze + weighted terms + noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gazeline.calibration.readings import Reading

# How large each term usually is. Rows: the error in yaw, then in pitch, where lid shapes make it larger.
# On rendered people, half of a wrong gain lies in the eye's turn in the head, and shows again when the head turns.
GAIN = np.array([[0.07, 0.03], [0.03, 0.12]])
EYE_IN_HEAD = np.array([[0.08, 0.02], [0.02, 0.12]])
OFFSET_DEG = np.array([[2.0], [4.0]])
TERMS = 5


def terms(true_deg: np.ndarray, head_deg: np.ndarray) -> np.ndarray:
    """(..., 2, TERMS), scaled so that every weight has a standard normal prior."""
    offset = np.broadcast_to(OFFSET_DEG, (*true_deg.shape, 1))
    in_head = (true_deg - head_deg)[..., None, :] * EYE_IN_HEAD
    return np.concatenate([true_deg[..., None, :] * GAIN, in_head, offset], -1)


@dataclass(frozen=True, eq=False)
class Bias:
    """reading = gain @ true + from_head @ head + offset"""

    gain: np.ndarray
    from_head: np.ndarray
    offset_deg: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray) -> Self:
        in_head = weights[:, 2:4] * EYE_IN_HEAD
        return cls(np.eye(2) + weights[:, :2] * GAIN + in_head, -in_head, weights[:, 4] * OFFSET_DEG[:, 0])

    @cached_property
    def _inverse_gain(self) -> np.ndarray:
        return np.linalg.inv(self.gain)

    def read_deg(self, true_deg: np.ndarray, head_deg: np.ndarray) -> np.ndarray:
        return true_deg @ self.gain.T + head_deg @ self.from_head.T + self.offset_deg

    def true_deg(self, readings: Reading) -> np.ndarray:
        return (readings.gaze_deg - readings.head_deg @ self.from_head.T - self.offset_deg) @ self._inverse_gain.T
