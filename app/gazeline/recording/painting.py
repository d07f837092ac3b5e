"""Overlay shapes painted into pixels, and pictures saved."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from gazeline.overlay import Dots, Label, Overlay, Polygon, Shape
from gazeline.storage.files import write_atomically
from gazeline.tracker import Tracked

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
                scale = cv2.getFontScaleFromHeight(_FONT, round(shape.height_px))
                (width, height), _ = cv2.getTextSize(shape.text, _FONT, scale, 1)
                x, y = np.round(shape.centre_px).astype(int).tolist()
                cv2.circle(image, (x, y), max(width, height), _EDGE, cv2.FILLED, cv2.LINE_AA)
                cv2.putText(image, shape.text, (x - width // 2, y + height // 2), _FONT, scale, colour, 1, cv2.LINE_AA)
    return image


def _fixed_point(points_px: np.ndarray) -> np.ndarray:
    return np.round(points_px * 2**_SHIFT).astype(np.int32)


def write_image(path: Path, image: np.ndarray) -> None:
    """In the format that the name's ending asks for."""
    suffix = path.suffix.lower().replace(".jfif", ".jpg").replace(".pgm", ".pnm")
    write_atomically(path, cv2.imencode(suffix, image)[1].tobytes())


class OverlayPictures:
    """A Sink for stills. It writes to one file, or into a folder under each still's own name."""

    def __init__(self, path: Path, overlay: Overlay) -> None:
        self._path, self._overlay = path, overlay

    def write(self, tracked: Tracked) -> None:
        path = self._path / str(tracked.frame.file) if self._path.is_dir() else self._path
        write_image(path, paint(tracked.frame.image, self._overlay.shapes(tracked)))

    def close(self) -> None:
        pass
