"""OpenCV's lens distortion, on points at z = 1, made safe to use anywhere.

A calibration holds only where the checkerboard was. Further out its polynomial shoots off or folds back, so from
there on it is continued in proportion. OpenCV's own inverse diverges wherever the distortion is strong.
"""

import cv2
import numpy as np

_RADII = np.linspace(0, 3, 1501)
_BELIEVED_STRETCH = (0.05, 6.0)
_INVERSE_STEPS = 6


class Distortion:
    def __init__(self, coefficients: np.ndarray) -> None:
        self._coefficients = np.asarray(coefficients, float).ravel()
        k1, k2, _, _, k3, k4, k5, k6 = np.pad(self._coefficients, (0, 8))[:8]
        distorted = _RADII * np.polyval([k3, k2, k1, 1], _RADII**2) / np.polyval([k6, k5, k4, 1], _RADII**2)
        stretch = np.diff(distorted) / _RADII[1]
        wild = ~((stretch > _BELIEVED_STRETCH[0]) & (stretch < _BELIEVED_STRETCH[1]))
        count = max(int(np.append(wild, True).argmax()), 1) + 1
        self._limit = _RADII[count - 1]
        self._radii, self._distorted = (np.append(each[:count], each[count - 1] * 1e6) for each in (_RADII, distorted))

    def applied(self, flat: np.ndarray) -> np.ndarray:
        beyond = np.maximum(np.hypot(*flat.T) / self._limit, 1)[:, None]
        points, still = np.column_stack([flat / beyond, np.ones(len(flat))]), np.zeros(3)
        return cv2.projectPoints(points, still, still, np.eye(3), self._coefficients)[0][:, 0] * beyond

    def undone(self, distorted: np.ndarray) -> np.ndarray:
        """The radial part is looked up. The rest is small, and is found by iteration."""
        aim = distorted
        for _ in range(_INVERSE_STEPS):
            aim = aim + distorted - self.applied(self._radially_undone(aim))
        return self._radially_undone(aim)

    def _radially_undone(self, distorted: np.ndarray) -> np.ndarray:
        radii = np.maximum(np.hypot(*distorted.T), 1e-12)
        return distorted * (np.interp(radii, self._distorted, self._radii) / radii)[:, None]
