"""A frame and its overlay on any QPainter: the window's, or a snapshot's."""

from collections.abc import Iterable

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF, QTransform
from shiboken6 import VoidPtr

from gazeline.shapes import DARK, Dots, Label, Polygon, Shape
from gazeline.sources.frame import Frame
from gazeline.ui.pictures import depth_colours, to_qimage

DEPTH_RANGE_MM = (300, 1500)


def paint_frame(painter: QPainter, area: QRect, frame: Frame, mirrored: bool, depth: bool) -> None:
    image = frame.image
    if depth and frame.depth_mm is not None:
        image = depth_colours(np.where(frame.depth_mm, frame.depth_mm, np.float32("nan")), *DEPTH_RANGE_MM)
    size = area.size() * painter.device().devicePixelRatioF()
    if image.shape[1] > size.width():
        # Shrink a picture before converting it. Averaging is slow, but a still is painted only once.
        how = cv2.INTER_AREA if frame.time_s is None else cv2.INTER_LINEAR
        image = cv2.resize(image, (size.width(), size.height()), interpolation=how)
    # Qt scales four-byte pixels nearly three times as fast as three-byte ones.
    image = cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(area, to_qimage(cv2.flip(image, 1, image) if mirrored else image))


def frame_to_area(frame: Frame, area: QRect, mirrored: bool) -> QTransform:
    width_px, height_px = frame.size_px
    transform = QTransform.fromTranslate(area.x() + (area.width() if mirrored else 0), area.y())
    transform.scale(area.width() / width_px * (-1 if mirrored else 1), area.height() / height_px)
    # OpenCV counts from the middle of the first pixel, Qt from its corner.
    return transform.translate(0.5, 0.5)


def paint_shapes(painter: QPainter, shapes: Iterable[Shape], to_area: QTransform | None = None) -> None:
    to_area = to_area or QTransform()
    scale = to_area.m22()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    for shape in shapes:
        match shape:
            case Polygon():
                painter.setBrush(QColor(*shape.colour, round(255 * shape.opacity)))
                painter.drawPolygon(to_area.map(to_qpolygon(shape.points_px)))
            case Dots():
                painter.setPen(QPen(QColor(*shape.colour), 2 * shape.radius_px * scale))
                painter.drawPoints(to_area.map(to_qpolygon(shape.points_px)))
                painter.setPen(Qt.PenStyle.NoPen)
            case Label():
                _paint_label(painter, shape, to_area.map(QPointF(*shape.centre_px)), max(scale, 8 / shape.height_px))


def to_qpolygon(points_px: np.ndarray) -> QPolygonF:
    """Written straight into Qt's memory: a QPointF for each point takes longer than painting them."""
    polygon = QPolygonF()
    polygon.resize(len(points_px))
    memory = VoidPtr(polygon.data(), 16 * len(points_px), True)  # type: ignore[call-arg, arg-type]
    np.frombuffer(memory)[:] = points_px.ravel()  # type: ignore[call-overload]
    return polygon


def _paint_label(painter: QPainter, label: Label, centre: QPointF, scale: float) -> None:
    painter.save()
    painter.setBrush(QColor(*DARK))
    painter.drawEllipse(centre, label.radius_px * scale, label.radius_px * scale)
    font = QFont(painter.font())
    font.setPixelSize(round(1.3 * label.height_px * scale))
    painter.setFont(font)
    painter.setPen(QColor(*label.colour))
    painter.drawText(QRectF(centre, centre), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, label.text)
    painter.restore()
