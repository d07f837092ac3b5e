"""What is stored of one person at one set-up. `correction.py` makes it into something that corrects a gaze."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.shots import Display, Eye, Shot
from gazeline.geometry.screen import Screen


@dataclass(frozen=True)
class Accuracy:
    """Measured on targets that were not fitted: their mean error, and the RMS step between frames."""

    accuracy_deg: float
    accuracy_px: float
    precision_deg: float
    precision_px: float
    targets: int


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    shots: tuple[Shot, ...]
    fingerprint: str
    """Of the model whose Estimates the shots hold."""
    camera: CameraIdentity
    display: Display | None = None
    eye: Eye = "both"
    path: Path | None = None
    """Where it is kept. A guest's has no place."""
    validation: Accuracy | None = None
    drift: tuple[Shot, ...] = ()
    """The latest one-target correction."""
    borrowed_screen: Screen | None = None
    """A guest's: the screen as someone else's profile places it."""

    @property
    def distance_mm(self) -> float:
        """How far from the camera its owner sat."""
        return float(np.median([math.hypot(*shot.observation.origin_mm) for shot in self.shots] or [0.0]))
