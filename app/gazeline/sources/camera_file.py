"""Camera files: `camera.yaml`, and what OpenCV's and ROS's calibration tools write, as YAML, JSON or XML."""

import logging
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.sources.source import check_file
from gazeline.storage.atomic import write_atomically

MAX_BYTES = 1_000_000

# Keys are compared in lower case, letters only.
_MATRIX_KEYS = ("cameramatrix", "intrinsicmatrix", "mtx", "k")
_DISTORTION_KEYS = ("distcoeff", "distcoeffs", "distcoefs", "distortioncoefficients", "distortion", "dist", "d")
_DISTORTION_LENGTHS = (4, 5, 8, 12, 14)


def read_camera(path: Path | str) -> Camera:
    return _read(Path(path))[0]


def write_camera(path: Path, camera: Camera) -> None:
    entries = {"camera_matrix": camera.matrix.tolist(), "dist_coeff": camera.distortion.ravel().tolist()}
    write_atomically(path, yaml.safe_dump(entries, default_flow_style=None))


class Lens:
    """The Camera for pictures of any size: that of a camera file, or with no file a typical webcam's."""

    def __init__(self, path: Path | str | None = None) -> None:
        self._path = path
        self._given: Camera | None = None
        self.size_px: tuple[int, int] | None = None
        if path is not None:
            self._given, self.size_px = _read(Path(path))
        self._cameras: dict[tuple[int, int], Camera] = {}

    def camera_for(self, image: np.ndarray) -> Camera:
        size_px = image.shape[1], image.shape[0]
        if size_px not in self._cameras:
            self._cameras[size_px] = self._fit(*size_px)
        return self._cameras[size_px]

    def _fit(self, width_px: int, height_px: int) -> Camera:
        if self._given is None:
            return Camera.typical(width_px, height_px)
        if self.size_px is None:
            if np.abs(self._given.matrix[:2, 2] / (width_px, height_px) - 0.5).max() > 0.24:
                logging.getLogger("gazeline").warning(
                    f"{self._path}: its centre is far from that of a {width_px}×{height_px} picture. "
                    "If it was made at another size, give that as image_width and image_height"
                )
            return self._given
        scale = np.divide((width_px, height_px), self.size_px)
        if abs(scale[0] / scale[1] - 1) > 0.01:
            made_for = "{}×{}".format(*self.size_px)
            raise GazelineError(f"{self._path}: made for {made_for} pictures, not the shape of {width_px}×{height_px}")
        resize = np.diag([*scale, 1])
        resize[:2, 2] = (scale - 1) / 2
        return Camera(resize @ self._given.matrix, self._given.distortion)


def _read(path: Path) -> tuple[Camera, tuple[int, int] | None]:
    """The camera, and the size of its pictures if the file gives that."""
    entries = {re.sub("[^a-z]", "", key.lower()): value for key, value in _parse(path).items()}

    def numbers(name: str, *keys: str) -> np.ndarray | None:
        value = next((entries[key] for key in keys if key in entries), None)
        if not value:
            return None
        try:
            return np.asarray_chkfinite(_flatten(value["data"] if isinstance(value, dict) else value), float)
        except (KeyError, TypeError, ValueError):
            raise GazelineError(f"{path}: {name} must hold only numbers, written as in 612.5") from None

    matrix = numbers("camera_matrix", *_MATRIX_KEYS)
    if matrix is None:
        raise GazelineError(f"{path}: it has no camera_matrix")
    if matrix.size != 9 or min(matrix[0], matrix[4]) <= 0 or matrix[[3, 6, 7, 8]].tolist() != [0, 0, 0, 1]:
        raise GazelineError(f"{path}: camera_matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels")
    if entries.get("fisheyemodel") == "1" or entries.get("distortionmodel") in ("equidistant", "fisheye"):
        raise GazelineError(f"{path}: fisheye lens models are not supported")
    distortion = numbers("dist_coeff", *_DISTORTION_KEYS)
    if distortion is not None and distortion.size not in _DISTORTION_LENGTHS:
        raise GazelineError(f"{path}: dist_coeff must hold 4, 5, 8, 12 or 14 numbers, not {distortion.size}")
    camera = Camera(matrix.reshape(3, 3), np.zeros(5) if distortion is None else distortion)
    width_px, height_px = numbers("image_width", "imagewidth"), numbers("image_height", "imageheight")
    if width_px is None or height_px is None:
        return camera, None
    size_px = np.append(width_px, height_px)
    if size_px.size != 2 or size_px.min() < 1:
        raise GazelineError(f"{path}: image_width and image_height must each be one number above 0")
    return camera, (round(size_px[0]), round(size_px[1]))


def _flatten(value: Any) -> list[str]:
    """The items of a value, a list, or a list of lists."""
    rows = value if isinstance(value, list) else [value]
    if len(rows) > max(_DISTORTION_LENGTHS):
        raise ValueError
    items = [item for row in rows for item in (row if isinstance(row, list) else [row])]
    if not all(isinstance(item, str) for item in items):
        raise TypeError
    return items


def _parse(path: Path) -> dict[str, Any]:
    check_file(path)
    if path.stat().st_size > MAX_BYTES:
        raise GazelineError(f"{path}: too large for a camera file (the limit is {MAX_BYTES // 10**6} MB)")
    content = path.read_bytes()
    try:
        if path.suffix.lower() == ".xml":
            root = ElementTree.fromstring(content)
            return {entry.tag: _words(entry.findtext("data") or entry.text or "") for entry in root}
        # JSON is YAML, but for tabs and OpenCV's header and comments. The base loader ignores tags and gives text.
        entries = yaml.load(re.sub(rb"%YAML[: ]|(?<=\s)//", b"#", content.expandtabs()), yaml.BaseLoader)
    except (ElementTree.ParseError, yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<byte string>",', "at").split())[:200]
        raise GazelineError(f"{path}: not a camera file: {cause}") from error
    if not isinstance(entries, dict):
        raise GazelineError(f"{path}: not a camera file: it has no camera_matrix")
    return entries


def _words(text: str) -> str | list[str]:
    words = text.split()
    return words[0] if len(words) == 1 else words
