"""What a face looks like: enough to tell apart the few people in one scene, and far too little to recognise anyone."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gazeline.face import canonical
from gazeline.face.fit import MeshFit

_GRID_MM = np.stack(np.meshgrid(np.linspace(-48, 48, 11), np.linspace(-45, 90, 13)), -1).reshape(-1, 1, 2)
_POINTS = np.unique(np.square(_GRID_MM - canonical.POINTS_MM[:, :2]).sum(2).argmin(1))
"""Mesh points spread evenly over the face."""
_PLANE = np.column_stack([np.ones(len(_POINTS)), canonical.POINTS_MM[_POINTS, :2]])
_SHADING = _PLANE @ np.linalg.pinv(_PLANE)

_UNLIKE = 0.7
_BLACK = 8.0
_SAME_PERSON = 0.06
_MORE_PER_RAD, _MOST_ALLOWED = 0.5, 0.25
_LEVEL_WEIGHT = 0.1


@dataclass(frozen=True, eq=False)
class Appearance:
    log_colours: np.ndarray
    facing: np.ndarray
    """The way the head is turned from the camera."""

    @classmethod
    def of(cls, fit: MeshFit) -> Self:
        half = cv2.resize(fit.sighting.picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        points_px = fit.sighting.points_px[None, _POINTS, :2] / 2
        colours = cv2.remap(half, points_px, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
        return cls(np.log(colours + _BLACK), fit.next_view.camera_to_view @ fit.head_to_camera[:, 2])

    def difference(self, other: Appearance) -> float:
        """Mostly under 1 for one person. Medians let a hand or sunglasses pass, and a turned head may differ more."""
        change = (self.log_colours - other.log_colours).ravel()
        level = _median(change)
        return float((_median(np.abs(change - level)) + _LEVEL_WEIGHT * abs(level)) / self._allowed(other))

    def is_unlike(self, other: Appearance) -> bool:
        """Whether they differ by more than a brighter lamp, or one from the side, can explain."""
        change = self.log_colours - other.log_colours
        unexplained = change - (_SHADING @ change.mean(1))[:, None]
        return _median(np.abs(unexplained).ravel()) > _UNLIKE * self._allowed(other)

    def _allowed(self, other: Appearance) -> float:
        return min(_SAME_PERSON + _MORE_PER_RAD * math.dist(self.facing, other.facing), _MOST_ALLOWED)

    def towards(self, other: Appearance, share: float) -> Appearance:
        log_colours = self.log_colours + share * (other.log_colours - self.log_colours)
        return Appearance(log_colours, self.facing + share * (other.facing - self.facing))


def _median(values: np.ndarray) -> float:
    return np.sort(values)[len(values) // 2]  # a tenth of np.median's time
