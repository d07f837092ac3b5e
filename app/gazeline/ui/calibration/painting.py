"""Words and simple shapes, in a Canvas's units."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from gazeline.ui import theme

CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
HEADLINE_SIZE = 34
"""From this size on, words are bold."""


def write(
    painter: QPainter,
    box: QRectF,
    words: str,
    size: int,
    colour: QColor = theme.TEXT,
    align: Qt.AlignmentFlag = CENTRED,
) -> None:
    font = painter.font()
    font.setPixelSize(size)
    font.setBold(size >= HEADLINE_SIZE)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    painter.setFont(font)
    painter.setPen(colour)
    painter.drawText(box, align | Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip, words)


def text(painter: QPainter, area: QRectF, share: float, words: str, size: int, colour: QColor = theme.TEXT) -> None:
    """Centred in the area, with its middle this share of the way down."""
    write(painter, QRectF(area.left() + 20, area.height() * share - 1, area.width() - 40, 2), words, size, colour)


def disc(painter: QPainter, centre: QPointF, radius: float, colour: QColor, opacity: float = 1.0) -> None:
    oval(painter, centre, radius, radius, faded(colour, opacity))


def oval(painter: QPainter, centre: QPointF, half_width: float, half_height: float, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawEllipse(centre, half_width, half_height)


def stroke(painter: QPainter, colour: QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
    """Draw outlines from now on."""
    painter.setPen(QPen(colour, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def ring(painter: QPainter, centre: QPointF, radius: float, colour: QColor, width: float) -> None:
    stroke(painter, colour, width)
    painter.drawEllipse(centre, radius, radius)


def card(painter: QPainter, box: QRectF, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(box, 16, 16)


def faded(colour: QColor, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(colour.alphaF() * min(max(opacity, 0), 1))
    return colour


def bar(painter: QPainter, area: QRectF, share: float, progress: float) -> None:
    fill(painter, QRectF(area.center().x() - 120, area.height() * share, 240, 4), progress, theme.ACCENT)


def fill(painter: QPainter, box: QRectF, progress: float, colour: QColor) -> None:
    painter.fillRect(box, faded(theme.TEXT, 0.12))
    painter.fillRect(box.adjusted(0, 0, -box.width() * (1 - min(max(progress, 0), 1)), 0), colour)
