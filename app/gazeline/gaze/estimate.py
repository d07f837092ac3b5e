"""What a gaze model gives, and what the tracker asks of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gazeline.face.observation import Observation


@dataclass(frozen=True, eq=False)
class Estimate:
    """Directions are unit vectors in camera axes. Pairs hold the person's right eye first."""

    direction: np.ndarray
    uncertainty_deg: float
    """The expected angle between `direction` and the truth."""
    eye_directions: np.ndarray
    """(2, 3): the same gaze, from the same origin, as each eye alone tells it.

    These may have more of the person's own bias than `direction`, and less noise, so calibration starts from them.
    """
    eye_uncertainty_deg: np.ndarray
    openness: np.ndarray
    """(2,): 0 for a shut eye, 1 for one as open as is usual where it looks."""
    features: np.ndarray
    """(2, N): each eye's gaze feature, for calibration."""


class GazeModel(Protocol):
    name: str
    device: str
    """The device really in use."""

    @property
    def fingerprint(self) -> str:
        """Changes with the weights."""
        ...

    def estimate(self, observations: Sequence[Observation]) -> list[Estimate]:
        """One Estimate for each face of one frame. A model with memory keeps it by `face_id`, and none for stills."""
        ...

    def reset(self) -> None:
        """Forget earlier frames."""
        ...
