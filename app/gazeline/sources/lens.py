"""The lens for a source's pictures: a camera file checked against them, the one measured for a camera, or a guess."""

from pathlib import Path
from urllib.parse import quote

import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.sources.camera_file import read_camera_and_size
from gazeline.storage.folders import home_dir

WIDEST_VIEW_DEG = 150
"""Across the diagonal. OpenCV's lens model fails well before that, so a shorter focal length is not in pixels."""

_USUAL_SIZES_PX = [
    *((320, 240), (640, 360), (640, 480), (800, 600), (848, 480), (960, 540), (1024, 768), (1280, 720), (1280, 800)),
    *((1280, 960), (1600, 1200), (1920, 1080), (2560, 1440), (3840, 2160)),
]
# How far a lens's centre lies from the picture's, as a share of its side. Hasty calibrations reach 0.2.
_USUAL_OFFSET, _MOST_OFFSET = 0.06, 0.24


class Lens:
    """The Camera for pictures of any size: that of a camera file, or with no file a typical webcam's.

    With `may_be_cropped`, a picture of no camera's size is taken for a cut-out, whose lens's centre may lie anywhere.
    """

    def __init__(self, path: Path | str | None = None, may_be_cropped: bool = False) -> None:
        self._path, self._may_be_cropped = path, may_be_cropped
        self._given: Camera | None = None
        self.size_px: tuple[int, int] | None = None
        if path is not None:
            self._given, self.size_px = read_camera_and_size(Path(path))
        self._cameras: dict[tuple[int, int], Camera] = {}

    def camera_for(self, size_px: tuple[int, int]) -> Camera:
        if size_px not in self._cameras:
            self._cameras[size_px] = self._fit(size_px)
        return self._cameras[size_px]

    def has_shape(self, size_px: tuple[int, int]) -> bool:
        """False if the file was made for pictures of another shape."""
        return self.size_px is None or abs(size_px[0] * self.size_px[1] / (size_px[1] * self.size_px[0]) - 1) <= 0.01

    def _fit(self, size_px: tuple[int, int]) -> Camera:
        if self._given is None:
            return Camera.typical(*size_px)
        focal_px = self._given.matrix.diagonal()[:2].min()
        if np.degrees(2 * np.arctan(np.hypot(*self.size_px or size_px) / 2 / focal_px)) > WIDEST_VIEW_DEG:
            raise GazelineError(
                f"{self._path}: a focal length of {focal_px:g} is too short to be in pixels. If it is in millimetres, "
                "multiply it by the picture's width in pixels and divide by the sensor's width in millimetres"
            )
        if self.size_px is None:
            self._check_centre(self._given.matrix[:2, 2], size_px)
            return self._given
        if not self.has_shape(size_px):
            raise GazelineError(
                "{}: made for {}×{} pictures, not the shape of {}×{}".format(self._path, *self.size_px, *size_px)
            )
        return scaled(self._given, np.divide(size_px, self.size_px))

    def _check_centre(self, centre_px: np.ndarray, size_px: tuple[int, int]) -> None:
        """The centre is all that tells which size a file was made at, when it does not say."""

        def offset(size_px: tuple[int, int]) -> float:
            return np.abs(centre_px / size_px - 0.5).max()

        usual = _USUAL_SIZES_PX + [size[::-1] for size in _USUAL_SIZES_PX]
        if self._may_be_cropped and size_px not in usual:
            return
        likeliest = min(usual, key=offset)
        if offset(likeliest) < min(_USUAL_OFFSET, offset(size_px) / 3) and offset(size_px) > _USUAL_OFFSET:
            cause = "its centre is that of a {}×{} picture, not of these {}×{} ones".format(*likeliest, *size_px)
        elif offset(size_px) > _MOST_OFFSET:
            cause = "its centre is far from that of these {}×{} pictures".format(*size_px)
        else:
            return
        raise GazelineError(f"{self._path}: {cause}. Add the size that it was made at as image_width and image_height")


def lenses_dir() -> Path:
    return home_dir() / "lenses"


def lens_file(camera_name: str) -> Path:
    """Where the lens measured for a camera is kept, for its picture unturned. It need not exist."""
    return lenses_dir() / f"{quote(camera_name, safe=' ()')[:200]}.yaml"


def scaled(camera: Camera, scale: np.ndarray) -> Camera:
    """The Camera of a picture after its width and height are multiplied by these factors."""
    x, y = scale
    return Camera(np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]]) @ camera.matrix, camera.distortion)


def turned(camera: Camera, size_px: tuple[int, int], clockwise_deg: int) -> Camera:
    """The Camera of a picture of this size after it is turned by a multiple of 90°."""
    (fx, _, cx), (_, fy, cy), _ = camera.matrix
    (width, height), distortion = size_px, camera.distortion.copy()
    for _ in range(clockwise_deg % 360 // 90):
        fx, fy, cx, cy, width, height = fy, fx, height - 1 - cy, cx, height, width
        distortion[2:4] = distortion[3], -distortion[2]
    return Camera(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), distortion, camera.assumed)


def turned_size(size_px: tuple[int, int], clockwise_deg: int) -> tuple[int, int]:
    return size_px[::-1] if clockwise_deg % 180 else size_px
