"""Camera files: `camera.yaml`, and what OpenCV, ROS and Kalibr write, as YAML, JSON or XML."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.sources.source import check_file
from gazeline.storage.atomic import write_atomically
from gazeline.storage.text import read_text

MAX_BYTES = 1_000_000
ACCEPTED = "Gazeline reads the YAML, JSON and XML of OpenCV, and the YAML of ROS and Kalibr; `gazeline lens` makes one"

_OTHER_FORMATS = {
    "MATLAB's .mat; type its numbers into a YAML file as camera_matrix and dist_coeff": rb"MATLAB \d",
    "ROS's ost.txt; use the ost.yaml beside it": rb"(?s).*^\[image\]",
    "a file of NumPy or pickle; save its numbers as JSON under camera_matrix and dist_coeff": rb"\x93NUMPY|PK\x03|\x80",
}

# Keys are compared in lower case, letters and digits only. Of several patterns, the first that matches counts.
_MATRIX_KEYS = ("cameramatrix", "intrinsicmatrix", "intrinsics?", "mtx", "k")
_DISTORTION_KEYS = ("dist(ortion)?(co|param|vec|mat).*", "dist(ortions?)?", "d")
_DISTORTION_LENGTHS = (4, 5, 8, 12, 14)
_DISTORTION_MODELS = ("", "none", "plumbbob", "rationalpolynomial", "radtan", "radialtangential", "brownconrady")
_POINT = "Write decimals with a point, as in 0.04"
_SMALLEST_PLAIN_SIDE_PX = 32
"""A smaller `width` or `height` is the checkerboard's."""


def read_camera(path: Path | str) -> Camera:
    return read_camera_and_size(Path(path))[0]


def write_camera(path: Path, camera: Camera, size_px: tuple[int, int] | None = None) -> None:
    write_atomically(path, camera_text(camera, size_px))


def camera_text(camera: Camera, size_px: tuple[int, int] | None = None) -> str:
    """With the size of its pictures, the file can be scaled to others."""
    import yaml  # Here, as most launches meet no camera file.

    entries = {"camera_matrix": camera.matrix.tolist(), "dist_coeff": camera.distortion.astype(float).ravel().tolist()}
    size = {"image_width": int(size_px[0]), "image_height": int(size_px[1])} if size_px else {}
    return yaml.safe_dump(entries | size, default_flow_style=None)


def read_camera_and_size(path: Path) -> tuple[Camera, tuple[int, int] | None]:
    """The camera, and the size of its pictures if the file gives that."""
    check_file(path)
    try:
        entries = _one_camera(_parse(path))
        return Camera(_matrix(entries), _distortion(entries)), _size_px(entries)
    except ValueError as error:
        raise GazelineError(f"{path}: {error}") from error


def _matrix(entries: dict[str, Any]) -> np.ndarray:
    matrix = _numbers(entries, "camera_matrix", *_MATRIX_KEYS)
    if matrix is None:
        raise ValueError(f"it has no camera_matrix. {ACCEPTED}")
    if matrix.size == 4 and "intrinsics" in entries:
        fx, fy, cx, cy = matrix
        matrix = np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1])
    if matrix.size != 9 or min(matrix[0], matrix[4]) <= 0 or matrix[[3, 6, 7, 8]].tolist() != [0, 0, 0, 1]:
        hint = f". {_POINT}" if matrix.size > 9 else ""
        raise ValueError(f"camera_matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels{hint}")
    return matrix.reshape(3, 3)


def _distortion(entries: dict[str, Any]) -> np.ndarray:
    distortion = _numbers(entries, "dist_coeff", *_DISTORTION_KEYS)
    if distortion is None:
        return np.zeros(5)
    # A decimal comma splits a coefficient into two whole numbers, and no real one but 0 is whole.
    if any(re.fullmatch(r"[-+]?0*[1-9]\d*", word) for word in _flatten(_find(entries, *_DISTORTION_KEYS))):
        raise ValueError(f"dist_coeff holds whole numbers, which is how decimal commas read. {_POINT}")
    if distortion.size not in _DISTORTION_LENGTHS:
        raise ValueError(f"dist_coeff must hold 4, 5, 8, 12 or 14 numbers, not {distortion.size}")
    return distortion


def _size_px(entries: dict[str, Any]) -> tuple[int, int] | None:
    name = "image_width and image_height"
    sides = [_numbers(entries, name, f"(image|img|frame){side}(px)?") for side in ("width", "height")]
    if all(side is None for side in sides):
        sides = [_numbers(entries, name, "resolution", "(image|img|frame)size")]
    if all(side is None for side in sides):
        sides = [_numbers(entries, name, f"{side}(px)?") for side in ("width", "height")]
        sides = [side for side in sides if side is not None and side.min() >= _SMALLEST_PLAIN_SIDE_PX]
    if not (given := [number for side in sides if side is not None for number in side]):
        return None
    if len(given) != 2 or min(given) < 1 or any(number % 1 for number in given):
        raise ValueError(f"{name} must each be one whole number above 0")
    return int(given[0]), int(given[1])


def _one_camera(entries: dict[str, Any]) -> dict[str, Any]:
    """Kalibr lists its cameras as cam0, cam1 and so on."""
    cameras = [name for name, value in entries.items() if re.fullmatch(r"cam\d+", name) and isinstance(value, dict)]
    if len(cameras) > 1:
        raise ValueError(f"it describes {len(cameras)} cameras. Keep only the one in use, of {', '.join(cameras[:8])}")
    if cameras:
        entries = _plain_keys(entries[cameras[0]])
    if entries.get("fisheyemodel") == "1":
        raise ValueError("fisheye lens models are not supported")
    for key in "cameramodel", "distortionmodel":
        model = entries.get(key) or ""
        if not isinstance(model, str) or _plain(model) not in ("pinhole", *_DISTORTION_MODELS):
            named = f" such as {model[:40]!r}" if isinstance(model, str) else ""
            raise ValueError(f"fisheye and other lens models{named} are not supported, only OpenCV's usual one")
    return entries


def _find(entries: dict[str, Any], *patterns: str) -> Any:
    return next((entries[key] for pattern in patterns for key in entries if re.fullmatch(pattern, key)), None)


def _numbers(entries: dict[str, Any], name: str, *patterns: str) -> np.ndarray | None:
    if not (value := _find(entries, *patterns)):
        return None
    try:
        words = _flatten(value)
        return np.asarray_chkfinite(words, float) if words else None
    except KeyError, TypeError, ValueError:
        raise ValueError(f"{name} must hold only numbers, written as in 612.5") from None


def _flatten(value: Any) -> list[str]:
    """The words of a value, a list, a list of lists, or a matrix that keeps them under `data`."""
    value = value["data"] if isinstance(value, dict) else value
    rows = value if isinstance(value, list) else [value]
    if len(rows) > 2 * max(_DISTORTION_LENGTHS):
        raise ValueError
    items = [item for row in rows for item in (row if isinstance(row, list) else [row])]
    if not all(isinstance(item, str) for item in items):
        raise TypeError
    return " ".join(items).split()


def _parse(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        start = file.read(200)
    for kind, pattern in _OTHER_FORMATS.items():
        if re.match(pattern, start, re.MULTILINE):
            raise ValueError(f"this is {kind}. {ACCEPTED}")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"too large for a camera file (the limit is {MAX_BYTES // 10**6} MB)")
    from xml.etree import ElementTree

    import yaml

    text = read_text(path)
    try:
        if text.lstrip().startswith("<"):
            root = ElementTree.fromstring(text.lstrip())
            return {_plain(entry.tag): (entry.findtext("data") or entry.text or "").strip() for entry in root}
        # JSON is YAML, but for tabs and OpenCV's header and comments. The base loader ignores tags and gives text.
        # A message printed by ROS ends with the start of another document.
        text = re.sub(r"%YAML[: ]|(?<!\S)//|^---\s*\Z", "#", text.expandtabs().replace("\xa0", " "), flags=re.MULTILINE)
        entries = yaml.load(text, yaml.BaseLoader)
    except (ElementTree.ParseError, yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"line {mark.line + 1} cannot be read" if mark else "it cannot be read"
        raise ValueError(f"not a camera file: {where}. {ACCEPTED}") from error
    if not isinstance(entries, dict):
        raise ValueError(f"not a camera file: it has no camera_matrix. {ACCEPTED}")
    return _plain_keys(entries)


def _plain_keys(entries: dict[str, Any]) -> dict[str, Any]:
    return {_plain(key): value for key, value in entries.items()}


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
