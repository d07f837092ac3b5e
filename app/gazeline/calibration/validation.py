"""How well a calibration does on targets that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gazeline.calibration.fit import Calibration
from gazeline.calibration.profile import Accuracy
from gazeline.calibration.shots import Shot
from gazeline.geometry.angles import angle_between_deg

USABLE_DEG = 6.0
CHECK_DEG = 3.5
"""A look at one target that lands nearer than this shows that the profile suits the person."""


@dataclass(frozen=True, eq=False)
class TargetResult:
    """Where the gaze fell, frame by frame, during one look at a target."""

    target_px: np.ndarray
    points_px: np.ndarray
    to_target: np.ndarray
    to_points: np.ndarray

    @classmethod
    def of(cls, calibration: Calibration, shots: Sequence[Shot]) -> Self | None:
        """None where too few rays met the screen's plane."""
        screen = calibration.screen
        gazes = (calibration.apply(shot.observation, shot.estimate) for shot in shots)
        points_px = np.array([gaze.screen_px for gaze in gazes if gaze.screen_px is not None])
        if screen is None or len(points_px) < 2:
            return None
        target_px = np.array(shots[0].point_px)
        origin_mm = np.mean([shot.observation.origin_mm for shot in shots], 0)
        return cls(target_px, points_px, *(screen.to_camera_mm(px) - origin_mm for px in (target_px, points_px)))

    @property
    def error_deg(self) -> float:
        return float(angle_between_deg(self.to_points.mean(0), self.to_target))

    @property
    def passes_check(self) -> bool:
        return self.error_deg < CHECK_DEG


def accuracy_of(results: Sequence[TargetResult]) -> Accuracy:
    steps_deg = np.concatenate([angle_between_deg(result.to_points[1:], result.to_points[:-1]) for result in results])
    steps_px = np.concatenate([np.linalg.norm(np.diff(result.points_px, axis=0), axis=1) for result in results])
    return Accuracy(
        accuracy_deg=float(np.mean([result.error_deg for result in results])),
        accuracy_px=float(np.mean([np.linalg.norm(result.points_px.mean(0) - result.target_px) for result in results])),
        precision_deg=float(np.sqrt(np.mean(steps_deg**2))),
        precision_px=float(np.sqrt(np.mean(steps_px**2))),
        targets=len(results),
    )
