"""The ring that fills before a click."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QRegion, QResizeEvent

from gazeline.pointer.feedback import Ring
from gazeline.pointer.monitor import Monitor
from gazeline.ui import theme
from gazeline.ui.pointer.floating import Floating

_RIM = 8
_TURN = 360 * 16


class Countdown(Floating):
    _progress = 0.0

    def show_ring(self, monitor: Monitor, ring: Ring) -> None:
        (x_px, y_px), radius_px, self._progress = ring.centre_px, ring.radius_px, ring.progress
        self.place(monitor, x_px - radius_px, y_px - radius_px, 2 * radius_px, 2 * radius_px)
        self.appear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # With no compositor there is no translucency, but a shaped window still shows what is inside the ring.
        hole, round_shape = self.rect().adjusted(_RIM, _RIM, -_RIM, -_RIM), QRegion.RegionType.Ellipse
        self.setMask(QRegion(self.rect(), round_shape) - QRegion(hole, round_shape))

    def paintEvent(self, event: QPaintEvent) -> None:
        circle = self.rect().toRectF().adjusted(_RIM / 2, _RIM / 2, -_RIM / 2, -_RIM / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), theme.BACKGROUND)
            painter.setPen(QPen(theme.TEXT, 1.5))
            painter.drawEllipse(circle)
            painter.setPen(QPen(theme.ACCENT, _RIM - 2, c=Qt.PenCapStyle.FlatCap))
            painter.drawArc(circle, _TURN // 4, -round(_TURN * self._progress))
