"""What a source gives."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.sources.pixels import Pixels

# By the shape of a pixel: the conversion from blue first, and that from red first.
_TO_BGR: dict[tuple[int, ...], tuple[int | None, int]] = {
    (): (cv2.COLOR_GRAY2BGR, cv2.COLOR_GRAY2BGR),
    (1,): (cv2.COLOR_GRAY2BGR, cv2.COLOR_GRAY2BGR),
    (3,): (None, cv2.COLOR_RGB2BGR),
    (4,): (cv2.COLOR_BGRA2BGR, cv2.COLOR_RGBA2BGR),
}


class _WholePicture:
    """A field that is given an array or Pixels, keeps Pixels, and reads as an array."""

    def __get__(self, frame: Frame | None, _: object) -> np.ndarray:
        if frame is None:
            raise AttributeError  # This tells `dataclass` that there is no default.
        return frame.pixels.whole

    def __set__(self, frame: Frame, image: np.ndarray | Pixels) -> None:
        vars(frame)["pixels"] = image if isinstance(image, Pixels) else Pixels(image)


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    time_s: float | None
    """Capture time or the file's own. None marks a still, which has nothing to do with the frame before it."""
    image: _WholePicture = _WholePicture()
    """Height × width × 3, uint8, blue first as in OpenCV, upright and never mirrored. A video's is made on demand."""
    camera: Camera  # type: ignore[misc]
    depth_mm: np.ndarray | None = None
    """Height × width, uint16, aligned with the image, 0 where unknown."""
    file: str | None = None
    """The name of a still."""

    if TYPE_CHECKING:

        @property
        def pixels(self) -> Pixels:
            """The image, for code that reads only a little of it in every frame."""

    @classmethod
    def from_image(
        cls,
        image: np.ndarray,
        time_s: float | None = None,
        *,
        index: int = 0,
        camera: Camera | None = None,
        depth_mm: np.ndarray | None = None,
        rgb: bool = False,
    ) -> Self:
        """A checked Frame from a grey, BGR or BGRA array, or with `rgb` one that has red first."""
        shape = np.shape(image)
        if getattr(image, "dtype", None) != np.uint8 or len(shape) < 2 or shape[2:] not in _TO_BGR or not image.size:
            found = f"{getattr(image, 'dtype', type(image).__name__)} of shape {shape}"
            raise GazelineError(f"an image must be uint8, height × width with 1, 3 or 4 channels, not {found}")
        if depth_mm is not None and (depth_mm.dtype != np.uint16 or depth_mm.shape != shape[:2]):
            raise GazelineError(f"depth_mm must be uint16 and of the image's shape, {shape[:2]}")
        conversion = _TO_BGR[shape[2:]][rgb]
        image = np.ascontiguousarray(image) if conversion is None else cv2.cvtColor(image, conversion)
        return cls(index, time_s, image, camera or Camera.typical(shape[1], shape[0]), depth_mm)

    def without_picture(self) -> Self:
        """Its image keeps its height and width, but has no colours and takes no memory."""
        return replace(self, image=np.empty((*self.size_px[::-1], 0), np.uint8))

    @property
    def size_px(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.size_px

    @property
    def position_s(self) -> float:
        """Its place when its source is played: stills are a second apart."""
        return self.index if self.time_s is None else self.time_s
