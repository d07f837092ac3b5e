"""The numbers that calibration takes from a face, and the merging of frames into looks.

Angles are yaw and pitch in degrees, in the crop's axes: (0, 0) is a look into the lens, and head roll is cancelled.
A person's bias is nearly constant there, wherever they sit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from gazeline.calibration.shots import Eye, Shot
from gazeline.face.observation import Observation
from gazeline.gaze.estimate import Estimate
from gazeline.geometry.angles import to_angles_rad, unit

SAME_HEAD_DEG, SAME_PLACE_MM, SAME_GAZE_DEG = 3.0, 25.0, 5.0
SAME_TARGET = 0.5
"""In pixels or degrees."""
MAX_LOOKS = 400
LEAST_UNCERTAINTY_DEG = 0.5


@dataclass(frozen=True, eq=False)
class Reading:
    """One face, or with a first axis on every field, many."""

    gaze_deg: np.ndarray
    uncertainty_deg: np.ndarray
    head_deg: np.ndarray
    features: np.ndarray
    """A row for each eye in use."""
    origin_mm: np.ndarray
    camera_to_crop: np.ndarray

    @classmethod
    def of(cls, observation: Observation, estimate: Estimate, eye: Eye = "both") -> Self:
        direction = unit(estimate.eye_uncertainty_deg**-2 @ estimate.eye_directions)
        uncertainty_deg, features = estimate.uncertainty_deg, estimate.features
        if eye != "both":
            side = int(eye == "left")
            direction, uncertainty_deg = estimate.eye_directions[side], estimate.eye_uncertainty_deg[side]
            features = features[side : side + 1]
        to_crop = observation.camera_to_crop
        gaze_deg, head_deg = np.degrees(to_angles_rad([direction, -observation.head_to_camera[:, 2]] @ to_crop.T))
        uncertainty = np.asarray(max(uncertainty_deg, LEAST_UNCERTAINTY_DEG), float)
        return cls(gaze_deg, uncertainty, head_deg, features.astype(float), observation.origin_mm, to_crop)


@dataclass(frozen=True, eq=False)
class TargetLooks:
    """Frames of one target from one head pose share their error, so they count once, by their median."""

    readings: Reading
    points_px: np.ndarray
    """NaN where the point on the screen is not known."""
    known_deg: np.ndarray
    """NaN where the direction is not known."""
    of_shot: np.ndarray
    """The look that each shot went into; -1 for none."""

    @classmethod
    def of(cls, shots: Sequence[Shot], eye: Eye) -> Self:
        readings = [Reading.of(shot.observation, shot.estimate, eye) for shot in shots]
        columns = [np.array([getattr(reading, field.name) for reading in readings]) for field in fields(Reading)]
        every, unknown = Reading(*columns), np.full(3, np.nan)
        points_px = np.array([unknown[:2] if shot.point_px is None else shot.point_px for shot in shots], float)
        directions = np.array([unknown if shot.direction is None else shot.direction for shot in shots], float)
        known_deg = crop_angles_deg(every, directions)
        groups = _groups(every, np.nan_to_num(np.hstack([points_px, known_deg]), nan=1e9))

        def merged(column: np.ndarray) -> np.ndarray:
            return np.array([column[group[0]] if len(group) == 1 else np.median(column[group], 0) for group in groups])

        of_shot = np.full(len(shots), -1)
        for look, group in enumerate(groups):
            of_shot[group] = look
        return cls(Reading(*map(merged, columns)), merged(points_px), merged(known_deg), of_shot)

    def __len__(self) -> int:
        return len(self.points_px)

    @property
    def on_screen(self) -> np.ndarray:
        return ~np.isnan(self.points_px[:, 0])


def crop_angles_deg(readings: Reading, directions: np.ndarray) -> np.ndarray:
    """Directions in camera axes, one for each reading, as its angles."""
    return np.degrees(to_angles_rad((readings.camera_to_crop @ directions[..., None])[..., 0]))


def _groups(readings: Reading, targets: np.ndarray) -> list[np.ndarray]:
    # The reading counts too: a frame aimed elsewhere must stay apart, where the fit can see that it strays.
    seen = readings.head_deg / SAME_HEAD_DEG, readings.origin_mm / SAME_PLACE_MM, readings.gaze_deg / SAME_GAZE_DEG
    place = np.hstack([targets / SAME_TARGET, *seen])
    # Starting from shots spread over the whole run keeps a fit that is cut short at MAX_LOOKS balanced.
    left = np.argsort(np.arange(len(place)) % -(-len(place) // MAX_LOOKS), kind="stable")
    groups: list[np.ndarray] = []
    while len(left) and len(groups) < MAX_LOOKS:
        same = (abs(place[left] - place[left[0]]) <= 1).all(1)
        groups.append(left[same])
        left = left[~same]
    return groups
