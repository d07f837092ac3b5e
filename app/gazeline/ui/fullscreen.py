"""A window that covers one monitor."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QScreen
from PySide6.QtWidgets import QWidget

from gazeline.live.awake import Awake
from gazeline.ui.calibration.monitors import size_px_of


class FullScreen(QWidget):
    """Closes on Escape. Qt paints in logical pixels while screen points are physical ones: this converts."""

    closed = Signal()

    def __init__(self, screen: QScreen) -> None:
        super().__init__(None, Qt.WindowType.FramelessWindowHint)
        self.setScreen(screen)
        # With no window manager nobody else sizes the window.
        self.setGeometry(screen.geometry())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._awake: Awake | None = None

    def cover(self) -> None:
        self._awake = self._awake or Awake()
        self.showFullScreen()
        self.activateWindow()

    @property
    def size_px(self) -> tuple[int, int]:
        """The screen's. Ask after the first paint: before it, Wayland reports a rounded ratio."""
        return size_px_of(self.screen(), self.devicePixelRatioF())

    @property
    def screen_area(self) -> QRectF:
        """The whole screen, in this window's coordinates. A MacBook keeps the strip beside its notch for itself."""
        return QRectF(self.screen().geometry().translated(-self.geometry().topLeft()))

    def to_px(self, point: QPointF) -> tuple[float, float]:
        point_px = (point - self.screen_area.topLeft()) * self.devicePixelRatioF()
        return point_px.x(), point_px.y()

    def from_px(self, x_px: float, y_px: float) -> QPointF:
        return self.screen_area.topLeft() + QPointF(x_px, y_px) / self.devicePixelRatioF()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._awake:
            self._awake.release()
            self._awake = None
        self.closed.emit()
        super().closeEvent(event)
