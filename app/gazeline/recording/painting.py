"""Overlay shapes painted into pixels, and pictures saved."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from gazeline.recording.outputs import OVERLAY_STAMP
from gazeline.shapes import DARK, Dots, Label, Polygon, Shape
from gazeline.storage.atomic import write_atomically
from gazeline.tracker import Tracked

Draw = Callable[[Tracked], Iterable[Shape]]

_SHIFT = 4
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def paint(image: np.ndarray, shapes: Iterable[Shape]) -> np.ndarray:
    """A copy of a BGR image with the shapes on it."""
    image = image.copy()
    for shape in shapes:
        colour = shape.colour[::-1]
        match shape:
            case Polygon():
                _fill(image, shape)
            case Dots():
                radius = round(shape.radius_px * 2**_SHIFT)
                for centre in _fixed_point(shape.points_px).tolist():
                    cv2.circle(image, centre, radius, colour, cv2.FILLED, cv2.LINE_AA, _SHIFT)
            case Label():
                centre = np.round(shape.centre_px).astype(int).tolist()
                cv2.circle(image, centre, round(shape.radius_px), DARK[::-1], cv2.FILLED, cv2.LINE_AA)
                write_centred(image, shape.text, centre, shape.height_px, colour)
    return image


def _fill(image: np.ndarray, polygon: Polygon) -> None:
    """OpenCV has no opacity, and its smooth edges fatten a thin shape. So blend through a finer mask."""
    low_px = np.clip(np.floor(polygon.points_px.min(0)), 0, image.shape[1::-1]).astype(int)
    high_px = np.clip(np.ceil(polygon.points_px.max(0)) + 1, 0, image.shape[1::-1]).astype(int)
    if (patch := image[low_px[1] : high_px[1], low_px[0] : high_px[0]]).size:
        mask = np.zeros((4 * patch.shape[0], 4 * patch.shape[1]), np.uint8)
        cv2.fillPoly(mask, [_fixed_point(4 * (polygon.points_px - low_px) + 1.5)], 255, cv2.LINE_8, _SHIFT)
        for _ in range(2):  # Halving has a fast path.
            mask = cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        share = mask * np.float32(polygon.opacity / 255)
        flat = cv2.merge([np.full_like(mask, part) for part in polygon.colour[::-1]])
        patch[:] = cv2.blendLinear(flat, patch, share, 1 - share)


def write_centred(image: np.ndarray, text: str, centre: Sequence[int], height_px: float, bgr: Sequence[int]) -> None:
    scale = cv2.getFontScaleFromHeight(_FONT, round(height_px))
    (width, height), _ = cv2.getTextSize(text, _FONT, scale, 1)
    cv2.putText(image, text, (centre[0] - width // 2, centre[1] + height // 2), _FONT, scale, bgr, 1, cv2.LINE_AA)


def _fixed_point(points_px: np.ndarray) -> np.ndarray:
    return np.round(points_px * 2**_SHIFT).astype(np.int32)


def fit_into(image: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    """The image whole, centred and as large as fits, on black."""
    scale = min(size_px[0] / image.shape[1], size_px[1] / image.shape[0])
    height, width = (max(1, round(side * scale)) for side in image.shape[:2])
    image = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    x, y = size_px[0] - width, size_px[1] - height
    return cv2.copyMakeBorder(image, y // 2, y - y // 2, x // 2, x - x // 2, cv2.BORDER_CONSTANT)


def write_image(path: Path, image: np.ndarray, stamp: str = "") -> None:
    """In the format that the name's ending asks for."""
    suffix = path.suffix.lower().replace(".jfif", ".jpg").replace(".pgm", ".pnm")
    write_atomically(path, cv2.imencode(suffix, image)[1].tobytes() + stamp.encode())


class OverlayPictures:
    """A Sink for stills. It writes to one file, or into a folder under each still's own name."""

    def __init__(self, path: Path, draw: Draw) -> None:
        self._path, self._draw = path, draw

    def write(self, tracked: Tracked) -> None:
        path = self._path / str(tracked.frame.file) if self._path.is_dir() else self._path
        if tracked.frame.image.size:
            write_image(path, paint(tracked.frame.image, self._draw(tracked)), OVERLAY_STAMP)

    def close(self) -> None:
        pass
