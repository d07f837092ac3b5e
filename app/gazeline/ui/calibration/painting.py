"""What the calibration dialog shows. Everything here is in logical pixels."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from gazeline.procedures.runs import Outcome
from gazeline.ui import theme

TARGET_RADIUS = 22


def text(painter: QPainter, area: QRectF, share: float, words: str, size: int, colour: QColor = theme.TEXT) -> None:
    """Centred in the area, with its middle this share of the way down."""
    font = painter.font()
    font.setPixelSize(size)
    painter.setFont(font)
    painter.setPen(colour)
    box = QRectF(area.left() + 20, area.height() * share - 3 * size, area.width() - 40, 6 * size)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, words)


def caption(painter: QPainter, area: QRectF, centre: QPointF, words: str) -> None:
    """Words by a target, so that the way back from reading them is short."""
    column = QRectF(min(max(centre.x() - 260, 0), area.width() - 520), 0, 520, area.height())
    y = centre.y() + (75 if centre.y() < 0.8 * area.height() else -75)
    text(painter, column, y / area.height(), words, 20)


def disc(painter: QPainter, centre: QPointF, radius: float, colour: QColor, opacity: float = 1.0) -> None:
    painter.setOpacity(opacity)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawEllipse(centre, radius, radius)
    painter.setOpacity(1)


def target(painter: QPainter, centre: QPointF, progress: float, time_s: float) -> None:
    """A pulsing disc that shrinks onto its centre, which draws the eye there."""
    radius = TARGET_RADIUS * (1 - 0.55 * progress)
    disc(painter, centre, radius * (1.5 + 0.2 * math.sin(time_s * 7)), theme.ACCENT, 0.2)
    disc(painter, centre, radius, theme.ACCENT)
    disc(painter, centre, 3, theme.BACKGROUND)


def bar(painter: QPainter, area: QRectF, share: float, progress: float) -> None:
    box = QRectF(area.center().x() - 120, area.height() * share, 240, 4)
    painter.fillRect(box, theme.LINE)
    box.setWidth(box.width() * min(progress, 1))
    painter.fillRect(box, theme.ACCENT)


def mirror(painter: QPainter, area: QRectF, picture: QImage, good: bool) -> None:
    """The camera's picture as a mirror shows it."""
    box = QRectF(QPointF(), picture.size().toSizeF().scaled(area.size() * 0.45, Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(QPointF(0, area.height() * 0.36))
    painter.save()
    painter.translate(area.center().x(), 0)
    painter.scale(-1, 1)
    painter.drawImage(box, picture)
    painter.setPen(QPen(theme.ACCENT if good else theme.AMBER, 3))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)
    painter.restore()


def verdict(painter: QPainter, area: QRectF, outcome: Outcome, from_px: Callable[[float, float], QPointF]) -> None:
    """The map of where the gaze fell, and the figures."""
    for result in outcome.results:
        centre = from_px(*result.target_px)
        painter.setPen(QPen(theme.MUTED, 1.5))
        painter.drawLine(centre, from_px(*result.points_px.mean(0)))
        painter.setPen(QPen(theme.TEXT, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, 12, 12)
        disc(painter, centre, 3, theme.TEXT)
        for point_px in result.points_px:
            disc(painter, from_px(*point_px), 5, theme.ACCENT, 0.6)
    if found := outcome.profile.validation:
        colour = theme.ACCENT if outcome.usable else theme.AMBER
        text(painter, area, 0.41, f"Accuracy {found.accuracy_deg:.1f}°, {found.accuracy_px:.0f} px", 36, colour)
        precision = f"Precision {found.precision_deg:.1f}°, {found.precision_px:.0f} px from frame to frame"
        text(painter, area, 0.48, f"{precision}\nMeasured on {found.targets} targets that were not fitted", 17)
