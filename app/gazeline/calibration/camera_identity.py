"""The camera that a profile was made with, and whether a frame can have come from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gazeline.geometry.camera import Camera
from gazeline.sources import lens
from gazeline.sources.frame import Frame

TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class CameraIdentity:
    size_px: tuple[int, int]
    intrinsics: Camera
    name: str = ""
    """Empty unless the frames came live."""

    @classmethod
    def of(cls, frame: Frame, name: str = "") -> Self:
        return cls(frame.size_px, frame.camera, name)

    def scaled(self, size_px: tuple[int, int]) -> Camera | None:
        """The same lens at another resolution. None for another shape of picture, which is cut differently."""
        if not same_shape(size_px, self.size_px):
            return None
        scale = np.full(2, size_px[0] / self.size_px[0])
        return replace(lens.scaled(self.intrinsics, scale), assumed=self.intrinsics.assumed)

    def lent_to(self, frame: Frame, name: str = "") -> Frame:
        """A frame whose lens is only a guess takes this measured one, unless it is from another device."""
        if not frame.camera.assumed or self.intrinsics.assumed or (name and self.name and name != self.name):
            return frame
        return replace(frame, image=frame.pixels, camera=self.scaled(frame.size_px) or frame.camera)

    def difference(self, other: Self) -> str | None:
        """Why places that `other` measures cannot be compared with this one's, if they cannot."""
        expected = self.scaled(other.size_px)
        if self.name and other.name and self.name != other.name:
            return f"it was made with the camera {self.name}, not {other.name}"
        if expected is None:
            return "it was made with {}×{} pictures, not {}×{}".format(*self.size_px, *other.size_px)
        if abs(expected.matrix - other.intrinsics.matrix).max() > TOLERANCE * expected.matrix[0, 0]:
            return "it was made with another camera, or another camera file"
        return None


def same_shape(size: tuple[int, int], other: tuple[int, int]) -> bool:
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) < TOLERANCE
