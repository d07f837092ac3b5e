"""What a gaze model gives, and what the tracker asks of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gazeline.face.observation import Observation

SIDES = {"both": [0, 1], "right": [0], "left": [1]}
"""The places in a pair of the eyes that are in use."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """Directions are unit vectors in camera axes. Pairs hold the person's right eye first."""

    direction: np.ndarray
    uncertainty_deg: float
    """The expected angle between `direction` and the truth."""
    eye_directions: np.ndarray
    """(2, 3): the same gaze, from the same origin, as each eye alone tells it."""
    eye_uncertainty_deg: np.ndarray
    openness: np.ndarray
    """(2,): from 0 for an eye that seems shut to 1 for one that does not, however narrow. `lids.py` has the measure."""
    features: np.ndarray
    """(2, N): each eye's gaze feature, for calibration."""
    lid_gaps_mm: np.ndarray | None = None
    """(2,): between each eye's lids, if the model tells it."""


class GazeModel(Protocol):
    name: str

    @property
    def device(self) -> str:
        """The device really in use."""
        ...

    @property
    def fingerprint(self) -> str:
        """Changes with the weights."""
        ...

    def estimate(self, observations: Sequence[Observation]) -> list[Estimate]:
        """One Estimate for each face of one frame. A model with memory keeps it by `face_id`, and none for stills."""
        ...

    def prepare(self, observations: Sequence[Observation]) -> None:
        """These faces, of any frames, will be asked for next."""
        ...

    def reset(self) -> None:
        """Forget earlier frames."""
        ...
