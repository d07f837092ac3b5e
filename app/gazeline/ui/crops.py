"""What the networks see of the main face."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gazeline.face.observation import Observation
from gazeline.gaze.strip import PATCH_COLUMNS, PATCH_ROWS, cut_strip
from gazeline.ui import theme
from gazeline.ui.pictures import depth_colours, fitted, to_qimage

CROP_DEPTH_RANGE_MM = (-35, 45)

_HEIGHT_PX = 96
_GAP_PX = 4


def eye_patches(observation: Observation) -> list[np.ndarray]:
    """The right eye first."""
    strip, _ = cut_strip(observation)
    return [strip[PATCH_ROWS, columns] for columns in PATCH_COLUMNS]


def face_crops(observation: Observation) -> list[np.ndarray]:
    """Colour, then depth if there is any."""
    if observation.crop_depth_mm is None:
        return [observation.crop]
    return [observation.crop, depth_colours(observation.crop_depth_mm, *CROP_DEPTH_RANGE_MM)]


class Crops(QWidget):
    """One picture, or two above each other."""

    def __init__(self, name: str, cut: Callable[[Observation], Sequence[np.ndarray]], width_px: int) -> None:
        super().__init__(accessibleName=name, toolTip=name)
        self.setFixedSize(width_px, _HEIGHT_PX)
        self.pictures: list[QImage] = []
        self._cut = cut

    def show_face(self, observation: Observation | None, mirrored: bool) -> None:
        if observation or self.pictures:
            pictures = self._cut(observation) if observation else []
            self.pictures = [to_qimage(picture[:, :: -1 if mirrored else 1]) for picture in pictures]
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.PANEL if self.pictures else theme.BACKGROUND)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for place, picture in enumerate(self.pictures):
                step_px = (_HEIGHT_PX + _GAP_PX) // len(self.pictures)
                tile = QRect(0, place * step_px, self.width(), step_px - _GAP_PX)
                painter.drawImage(fitted(picture.size(), tile), picture)
