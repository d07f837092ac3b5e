"""Eyeballs: a sphere with a steeper cornea, which turns by Listing's law.

The head model's own are too large and off axis, so `shaders/eye.frag` traces these.
"""

from dataclasses import dataclass

import numpy as np

from gazeline.geometry.angles import unit
from gazeline_training.synthesis.head_model import SIDES

CORNEA_RADIUS_MM = 7.8


@dataclass(frozen=True, eq=False)
class Eyeballs:
    centres_mm: np.ndarray
    radius_mm: float
    iris_radius_mm: float
    kappa: np.ndarray
    """(2, 3, 3): the turn from each eye's line of sight, which is the label, to its optical axis, which is seen."""
    slip_mm: np.ndarray
    """How far the centre moves with a quarter turn: an eye pivots further back sideways than up and down."""

    @property
    def iris_depth_mm(self) -> float:
        return float(np.sqrt(self.radius_mm**2 - self.iris_radius_mm**2))

    def turned(self, sight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centres and the eye-to-model rotations for (2, 3) lines of sight."""
        return self.centres_mm + sight * self.slip_mm, listing_rotations(sight) @ self.kappa

    def front_mm(self, points_mm: np.ndarray, centres_mm: np.ndarray, axes: np.ndarray) -> np.ndarray:
        """The z of each eye's surface at its (2, N, 2 or 3) points."""
        cornea_depth_mm = self.iris_depth_mm - np.sqrt(CORNEA_RADIUS_MM**2 - self.iris_radius_mm**2)

        def sphere(centres: np.ndarray, radius_mm: float) -> np.ndarray:
            across = (points_mm[..., 0] - centres[:, :1]) ** 2 + (points_mm[..., 1] - centres[:, 1:2]) ** 2
            return centres[:, 2:] + np.sqrt(np.maximum(radius_mm**2 - across, 0))

        return np.maximum(
            sphere(centres_mm, self.radius_mm), sphere(centres_mm + axes * cornea_depth_mm, CORNEA_RADIUS_MM)
        )


def listing_rotations(directions: np.ndarray) -> np.ndarray:
    """The shortest turns from +z to (N, 3) unit vectors."""
    return np.array(
        [
            [[1 - x * x / (1 + z), -x * y / (1 + z), x], [-x * y / (1 + z), 1 - y * y / (1 + z), y], [-x, -y, z]]
            for x, y, z in directions.tolist()
        ]
    )


def place_eyeballs(
    irises_mm: np.ndarray, iris_radius_mm: float, margins_mm: np.ndarray, rng: np.random.Generator
) -> Eyeballs:
    """The sitters look into the lens, so each ball goes where its iris lands on the photographed one."""
    outwards, down = np.radians(rng.normal([4.5, 1.2], [0.8, 0.5]))
    axes = unit(np.column_stack([SIDES * outwards, [-down, -down], [1, 1]]))
    centres_mm = np.zeros((2, 3))
    slip_mm = np.array([rng.uniform(-0.3, 1.7), rng.uniform(-2, 0), 0])
    eyeballs = Eyeballs(centres_mm, rng.normal(12, 0.3), iris_radius_mm, listing_rotations(axes), slip_mm)
    shift_mm = np.column_stack([SIDES, [1, 1]]) * rng.normal(0, 0.1, 2)
    centres_mm[:, :2] = irises_mm + shift_mm - axes[:, :2] * eyeballs.iris_depth_mm
    touching = np.linalg.norm(margins_mm[..., :2] - centres_mm[:, None, :2], axis=-1) < 9
    gaps_mm = margins_mm[..., 2] - 0.5 - eyeballs.front_mm(margins_mm, centres_mm, axes)
    centres_mm[:, 2] = (gaps_mm * touching).sum(1) / touching.sum(1) + rng.normal(0, 0.4)
    return eyeballs
