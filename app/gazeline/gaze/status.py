"""Whether a gaze can be believed."""

import math

import cv2
import numpy as np

from gazeline.face.observation import Observation
from gazeline.gaze.estimate import SIDES, Estimate
from gazeline.gaze.lids import SHUT_OPENNESS, Lids, LidWatcher
from gazeline.geometry.angles import to_angles_rad, unit
from gazeline.sample import Status

UNSURE_DEG = 12.0
"""The expected error from which a gaze is `unsure`; every unsure row has at least this uncertainty."""

_HIDDEN_EYE_DEG, _HIDDEN_ERROR_RATIO, _HIDDEN_CONTRAST_RATIO = 7.5, 1.8, 0.4
_EYE_SIZE_PX = (28, 14)
_FURTHEST_TURN_DEG = 58.0
_BOWED_DEG = 12.0
"""From here, a camera above sees only lashes when narrow eyes look down, just as when they are shut."""


def status_of(
    observation: Observation,
    estimate: Estimate,
    eye: str = "both",
    lids: Lids | None = None,
    readable_deg: float = 0.0,
) -> Status:
    """`blink` while the lids shut and reopen; `unsure` where the model doubts itself or sees what it was never taught.

    With `eye` as "right" or "left", that eye alone counts. Without `lids`, the frame is judged as a still.
    `readable_deg` is a doubt of the model's at which this person's calibration has shown the gaze to be usable.
    """
    facing = observation.head_to_camera[:, 2] @ unit(observation.origin_mm)
    if not observation.clear or facing < math.cos(math.radians(_FURTHEST_TURN_DEG)):
        return "unsure"
    lids = lids or LidWatcher().read(observation, estimate, eye)
    shut, errors_deg = lids.openness[SIDES[eye]] < SHUT_OPENNESS, estimate.eye_uncertainty_deg
    if lids.phase == "blink" or (shut.all() and not _bowed(observation)):
        return "blink"
    error_deg = estimate.uncertainty_deg if eye == "both" else errors_deg[SIDES[eye]].item()
    # The mesh misplaces an eye behind a hand, which skews the picture of the other one too. A wink does not.
    hidden = eye == "both" and not shut.any() and _one_eye_hidden(observation, errors_deg)
    doubted = hidden or shut.all() or lids.phase == "falling" or error_deg >= max(UNSURE_DEG, readable_deg)
    return "unsure" if doubted else "ok"


def _bowed(observation: Observation) -> bool:
    return np.degrees(to_angles_rad(-observation.camera_to_crop @ observation.head_to_camera[:, 2])[1]) < -_BOWED_DEG


def _one_eye_hidden(observation: Observation, errors_deg: np.ndarray) -> bool:
    """The model reads one eye far worse than the other, or the picture is blank where one should be."""
    if errors_deg.max() > max(_HIDDEN_EYE_DEG, _HIDDEN_ERROR_RATIO * errors_deg.min()):
        return True
    contrasts = []
    for centre_px in observation.crop_corners_px.reshape(2, 2, 2).sum(1) / 2:
        mean, spread = cv2.meanStdDev(cv2.getRectSubPix(observation.crop, _EYE_SIZE_PX, centre_px.tolist()))
        contrasts.append(spread.sum() / (mean.sum() + 1))
    return min(contrasts) < _HIDDEN_CONTRAST_RATIO * max(contrasts)
