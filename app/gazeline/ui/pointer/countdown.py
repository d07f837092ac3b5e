"""The ring that fills before a click."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QRegion, QResizeEvent

from gazeline.pointer.feedback import Ring
from gazeline.pointer.monitor import Monitor
from gazeline.ui import theme
from gazeline.ui.pointer.floating import Floating

_WIDEST_RIM = 8
_TURN = 360 * 16


class Countdown(Floating):
    _progress = 0.0

    @property
    def _rim(self) -> int:
        """A small ring still leaves its target in sight."""
        return min(max(self.width() // 6, 2), _WIDEST_RIM)

    def show_ring(self, monitor: Monitor, ring: Ring) -> None:
        (x_px, y_px), radius_px, self._progress = ring.centre_px, ring.radius_px, ring.progress
        self.place(monitor, x_px - radius_px, y_px - radius_px, 2 * radius_px, 2 * radius_px)
        self.appear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # With no compositor there is no translucency, but a shaped window still shows what is inside the ring.
        rim = self._rim
        hole, round_shape = self.rect().adjusted(rim, rim, -rim, -rim), QRegion.RegionType.Ellipse
        self.setMask(QRegion(self.rect(), round_shape) - QRegion(hole, round_shape))

    def paintEvent(self, event: QPaintEvent) -> None:
        rim = self._rim
        circle = self.rect().toRectF().adjusted(rim / 2, rim / 2, -rim / 2, -rim / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), theme.BACKGROUND)
            painter.setPen(QPen(theme.TEXT, rim / 5))
            painter.drawEllipse(circle)
            painter.setPen(QPen(theme.ACCENT, 0.75 * rim, c=Qt.PenCapStyle.FlatCap))
            painter.drawArc(circle, _TURN // 4, -round(_TURN * self._progress))
