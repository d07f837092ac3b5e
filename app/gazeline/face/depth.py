"""What a depth picture adds to the mesh: the face's true distance, and a truer head pose.

Colour gives each point's ray, and its distance up to the size of the face. So depth is kept as a correction to
colour, a size and a small turn, which stays true while depth is missing.
"""

import cv2
import numpy as np

from gazeline.face import canonical
from gazeline.face.fit import MeshFit
from gazeline.geometry.pose import fit_similarity
from gazeline.sources.frame import Frame

_X, _Y, _Z = np.abs(canonical.POINTS_MM[:, 0]), canonical.POINTS_MM[:, 1], canonical.POINTS_MM[:, 2]
_BEHIND_GLASSES = (_Y > -18) & (_Y < 24)
_AROUND_EYES = (np.abs(_X - 32) < 22) & (np.abs(_Y) < 14)
_SKIN_WEIGHTS = canonical.RIGIDITY * ~_BEHIND_GLASSES * (_Z < 25)
_SKIN_WEIGHTS /= _SKIN_WEIGHTS.sum()

_LEAST_SHARE = 0.2
_SIZES = (0.5, 2.0)
_OUTLIERS_MM = (25.0, 15.0, 12.0)
_GLASSES_MM = 8.0
_SETTLING_S = 0.3


class DepthCorrector:
    """One person's."""

    def __init__(self) -> None:
        self._size = 1.0
        self._turn_rad = np.zeros(3)
        self._turn: np.ndarray = np.eye(3)
        self._time_s: float | None = None
        self._trust = 1.0

    def corrected(self, frame: Frame, fit: MeshFit) -> tuple[np.ndarray, np.ndarray]:
        """The eyes' positions and the head's rotation."""
        share = 1.0
        if self._time_s is not None and frame.time_s is not None:
            share = min((frame.time_s - self._time_s) / _SETTLING_S * 2, 1)
        self._time_s = frame.time_s
        measured = None if frame.depth_mm is None else _measure(frame.depth_mm, fit)
        size = self._size
        if measured is None:
            self._trust = 0.0
        else:
            # Depth that comes back is eased in; once trusted, it also takes out the mesh's jitter in distance.
            self._trust = min(self._trust + share / 2, 1)
            size += self._trust * (measured[0] - size)
            self._size += share * (size - self._size)
            self._turn_rad += share * self._trust * (measured[1] - self._turn_rad)
            self._turn = cv2.Rodrigues(self._turn_rad)[0]
        return fit.eyes_mm * size, self._turn @ fit.head_to_camera


def _measure(depth_mm: np.ndarray, fit: MeshFit) -> tuple[float, np.ndarray] | None:
    """The face's size against the average, and the turn from the mesh to the depth. None if too little is known."""
    landmarks_px = fit.landmarks_px[None].astype(np.float32)
    skin_mm = cv2.remap(depth_mm, landmarks_px, None, cv2.INTER_NEAREST)[0]
    ratios = skin_mm / (fit.points_mm[:, 2] + canonical.SKIN_BEHIND_MM)
    known = (ratios > _SIZES[0]) & (ratios < _SIZES[1])
    skin = _SKIN_WEIGHTS * known
    if skin.sum() < _LEAST_SHARE:
        return None
    measured_mm = fit.points_mm * ratios[:, None]
    behind_mm = (ratios - np.median(ratios[skin > 0])) * fit.points_mm[:, 2]
    for outlier_mm in _OUTLIERS_MM:
        weights = skin * np.square(np.maximum(1 - np.square(behind_mm / outlier_mm), 0))
        if weights.sum() < _LEAST_SHARE:
            return None
        scale, turn, shift_mm = fit_similarity(fit.points_mm, measured_mm, weights / weights.sum())
        behind_mm = measured_mm[:, 2] - (scale * fit.points_mm @ turn[2] + shift_mm[2])
    z_mm = scale * fit.origin_mm @ turn[2] + shift_mm[2]
    # Eyes lie deeper in some faces than in others. Where no glasses are in the way, the lids tell how deep.
    lids_mm = behind_mm[_AROUND_EYES & known & (np.abs(behind_mm) < _GLASSES_MM)]
    if len(lids_mm) > _AROUND_EYES.sum() / 3:
        z_mm += np.median(lids_mm)
    return z_mm / fit.origin_mm[2], cv2.Rodrigues(turn)[0][:, 0]
