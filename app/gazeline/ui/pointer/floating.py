"""A window that floats over the desktop, and never takes the keyboard from the program in use."""

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QGuiApplication, QPainter, QScreen
from PySide6.QtWidgets import QWidget

from gazeline.pointer.monitor import Monitor

_DRAWN_PX = 40
"""Text is scaled from this size, since fonts come only in whole pixels."""
_FILL = 0.94


def screen_for(monitor: Monitor) -> QScreen:
    """Qt scales a screen's size, but leaves its top left where the system has it."""
    corner = QPoint(*monitor.corner_px)
    return min(QGuiApplication.screens(), key=lambda screen: (screen.geometry().topLeft() - corner).manhattanLength())


class Floating(QWidget):
    def __init__(self, takes_clicks: bool = False) -> None:
        kind = Qt.WindowType
        flags = kind.ToolTip | kind.FramelessWindowHint | kind.NoDropShadowWindowHint | kind.WindowStaysOnTopHint
        flags |= kind.WindowDoesNotAcceptFocus
        super().__init__(None, flags if takes_clicks else flags | kind.WindowTransparentForInput)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)

    def place(self, monitor: Monitor, x_px: float, y_px: float, width_px: float, height_px: float) -> None:
        area = screen_for(monitor).geometry()
        scale = area.width() / monitor.size_px[0]
        corner = area.topLeft() + QPoint(round(x_px * scale), round(y_px * scale))
        self.setGeometry(QRect(corner.x(), corner.y(), round(width_px * scale), round(height_px * scale)))

    def appear(self) -> None:
        if not self.isVisible():
            self.show()
            self.raise_()
        self.update()


def write(painter: QPainter, area: QRectF, text: str, size_px: float, colour: QColor) -> None:
    """At that size, or as much smaller as it takes to fit."""
    font = painter.font()
    font.setPixelSize(_DRAWN_PX)
    font.setBold(True)
    box = QRectF(QPointF(), QFontMetricsF(font).size(0, text))
    box.moveCenter(QPointF())
    scale = min(size_px / _DRAWN_PX, _FILL * area.width() / box.width())
    painter.save()
    painter.translate(area.center())
    painter.scale(scale, scale)
    painter.setFont(font)
    painter.setPen(colour)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
