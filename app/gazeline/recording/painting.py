"""Overlay shapes painted into pixels, and pictures saved."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from gazeline.overlay import Dots, Label, Polygon, Shape
from gazeline.storage.atomic import write_atomically
from gazeline.tracker import Tracked

Draw = Callable[[Tracked], Iterable[Shape]]

_SHIFT = 4
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_EDGE = (30, 25, 20)


def paint(image: np.ndarray, shapes: Iterable[Shape]) -> np.ndarray:
    """A copy of a BGR image with the shapes on it."""
    image = image.copy()
    for shape in shapes:
        colour = shape.colour[::-1]
        match shape:
            case Polygon():
                points = _fixed_point(shape.points_px)
                cv2.fillConvexPoly(image, points, colour, cv2.LINE_AA, _SHIFT)
            case Dots():
                radius = round(shape.radius_px * 2**_SHIFT)
                for centre in _fixed_point(shape.points_px).tolist():
                    cv2.circle(image, centre, radius, colour, cv2.FILLED, cv2.LINE_AA, _SHIFT)
            case Label():
                centre = np.round(shape.centre_px).astype(int).tolist()
                radius = round(shape.height_px * max(1, 0.9 * len(shape.text)))
                cv2.circle(image, centre, radius, _EDGE, cv2.FILLED, cv2.LINE_AA)
                write_centred(image, shape.text, centre, shape.height_px, colour)
    return image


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


def write_image(path: Path, image: np.ndarray) -> None:
    """In the format that the name's ending asks for."""
    suffix = path.suffix.lower().replace(".jfif", ".jpg").replace(".pgm", ".pnm")
    write_atomically(path, cv2.imencode(suffix, image)[1].tobytes())


class OverlayPictures:
    """A Sink for stills. It writes to one file, or into a folder under each still's own name."""

    def __init__(self, path: Path, draw: Draw) -> None:
        self._path, self._draw = path, draw

    def write(self, tracked: Tracked) -> None:
        path = self._path / str(tracked.frame.file) if self._path.is_dir() else self._path
        if tracked.frame.image.size:
            write_image(path, paint(tracked.frame.image, self._draw(tracked)))

    def close(self) -> None:
        pass
