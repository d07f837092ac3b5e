"""Whether a gaze can be believed."""

import math

import cv2
import numpy as np

from gazeline.face.observation import Observation
from gazeline.gaze.estimate import Estimate
from gazeline.geometry.angles import to_angles_rad, unit
from gazeline.sample import Status

SHUT_OPENNESS = 0.25
UNSURE_DEG = 12.0
"""The expected error from which a gaze is `unsure`; every unsure row has at least this uncertainty."""

_UNREADABLE_EYE_DEG = 7.5
_HIDDEN_ERROR_RATIO, _HIDDEN_CONTRAST_RATIO = 1.8, 0.4
_EYE_SIZE_PX = (28, 14)
_DROPPED_LID_SHARE = 0.58
_REOPENING_S = 0.11
_FURTHEST_TURN_DEG = 58.0
_BOWED_DEG = 12.0
"""From here, a camera above sees only lashes when narrow eyes look down, just as when they are shut."""


class Reopening:
    """Lids take a while to rise after a blink, and until they have, the eyes seem to look down."""

    def __init__(self) -> None:
        self._blinks_s: dict[int, float] = {}

    def doubted(self, status: Status, observation: Observation) -> Status:
        """`unsure` in place of `ok`, just after that face has blinked. Give it each face's frames in order."""
        if (now_s := observation.time_s) is None:
            return status
        self._blinks_s = {face: at_s for face, at_s in self._blinks_s.items() if 0 <= now_s - at_s < _REOPENING_S}
        if status == "blink":
            self._blinks_s[observation.face_id] = now_s
        return "unsure" if status == "ok" and observation.face_id in self._blinks_s else status


def openness_of(observation: Observation, estimate: Estimate) -> np.ndarray:
    """The model's, except that an eye is shut when the mesh sees its lid drop and the model cannot read it.

    A lid that is lowered by looking down leaves the eye readable.
    """
    unreadable = estimate.eye_uncertainty_deg > _UNREADABLE_EYE_DEG
    return np.where(_lids_dropped(observation) & unreadable, 0, estimate.openness)


def status_of(observation: Observation, estimate: Estimate, eye: str = "both") -> Status:
    """`blink` with both eyes shut; `unsure` where the model doubts itself or sees what it was never taught.

    With `eye` as "right" or "left", that eye alone counts.
    """
    facing = observation.head_to_camera[:, 2] @ unit(observation.origin_mm)
    if not observation.clear or facing < math.cos(math.radians(_FURTHEST_TURN_DEG)):
        return "unsure"
    shut, errors_deg = openness_of(observation, estimate) < SHUT_OPENNESS, estimate.eye_uncertainty_deg
    if eye != "both":
        side = ("right", "left").index(eye)
        return _status_when_shut(observation) if shut[side] else "ok" if errors_deg[side] < UNSURE_DEG else "unsure"
    if shut.all():
        return _status_when_shut(observation)
    # The mesh misplaces an eye behind a hand, which skews the picture of the other one too. A wink does not.
    hidden = not shut.any() and _one_eye_hidden(observation, errors_deg)
    return "ok" if estimate.uncertainty_deg < UNSURE_DEG and not hidden else "unsure"


def _lids_dropped(observation: Observation) -> np.ndarray:
    """For each eye, whether the mesh has seen its lid drop. In a still it cannot."""
    return np.zeros(2, bool) if observation.lid_shares is None else observation.lid_shares < _DROPPED_LID_SHARE


def _status_when_shut(observation: Observation) -> Status:
    pitch_deg = np.degrees(to_angles_rad(-observation.camera_to_crop @ observation.head_to_camera[:, 2])[1])
    return "blink" if _lids_dropped(observation).any() or pitch_deg > -_BOWED_DEG else "unsure"


def _one_eye_hidden(observation: Observation, errors_deg: np.ndarray) -> bool:
    """The model reads one eye far worse than the other, or the picture is blank where one should be."""
    if errors_deg.max() > max(_UNREADABLE_EYE_DEG, _HIDDEN_ERROR_RATIO * errors_deg.min()):
        return True
    contrasts = []
    for centre_px in observation.crop_corners_px.reshape(2, 2, 2).sum(1) / 2:
        mean, spread = cv2.meanStdDev(cv2.getRectSubPix(observation.crop, _EYE_SIZE_PX, centre_px.tolist()))
        contrasts.append(spread.sum() / (mean.sum() + 1))
    return min(contrasts) < _HIDDEN_CONTRAST_RATIO * max(contrasts)
