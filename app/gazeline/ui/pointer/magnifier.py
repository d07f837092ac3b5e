"""A still of the desktop, enlarged around where the user looked. It is kept in memory only while it is shown."""

from PySide6.QtCore import QPointF, QRectF, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QPixmap

from gazeline.pointer.magnifier import Magnifier
from gazeline.ui import theme
from gazeline.ui.pointer.floating import Floating, screen_for, write

_REDRAW_MS = 60
"""For the desktop, where the countdown has just been."""


class MagnifierWindow(Floating):
    def __init__(self) -> None:
        super().__init__()
        self._magnifier: Magnifier | None = None
        self._desktop = QPixmap()
        self._opening = QTimer(self, interval=_REDRAW_MS, singleShot=True)
        self._opening.timeout.connect(self._open)

    def show_magnifier(self, magnifier: Magnifier | None) -> None:
        self._magnifier = magnifier
        if magnifier is None:
            self._opening.stop()
            self.hide()
        elif self.isVisible():
            self.update()
        else:
            self._opening.start()

    def _open(self) -> None:
        assert self._magnifier
        monitor = self._magnifier.monitor
        self._desktop = screen_for(monitor).grabWindow(0)
        self.place(monitor, 0, 0, *monitor.size_px)
        self.appear()

    def hideEvent(self, event: QHideEvent) -> None:
        self._desktop = QPixmap()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (magnifier := self._magnifier):
            return
        whole, side = self.rect().toRectF(), min(self.width(), self.height())
        shown = QRectF(0, 0, side, side)
        shown.moveCenter(whole.center())
        with QPainter(self) as painter:
            painter.fillRect(whole, theme.RAISED)
            near, far = (shown.bottomLeft(), shown.topRight())[:: 1 if whole.width() > side else -1]
            for margin in QRectF(whole.topLeft(), near), QRectF(far, whole.bottomRight()):
                write(painter, margin, "Look here\nto cancel", side / 36, theme.TEXT)
            painter.fillRect(shown, theme.BACKGROUND)
            painter.setClipRect(shown)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(shown.center())
            painter.scale(*[magnifier.zoom * side / magnifier.side_px] * 2)
            painter.translate(-QPointF(*magnifier.centre_px))
            painter.drawPixmap(QRectF(0, 0, *magnifier.monitor.size_px), self._desktop, self._desktop.rect().toRectF())
