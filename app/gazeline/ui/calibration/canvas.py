"""What the calibration dialog and the open-day demo have in common: a whole screen to paint on."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QScreen

from gazeline.calibration.shots import Display
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.fullscreen import FullScreen

LEAST_WIDTH, LEAST_HEIGHT = 1366, 768


class Canvas(FullScreen):
    """Painted in units that make every screen about 1366 by 768, so one layout fits all sizes and scalings.

    It emits `accepted` with a result, or `failed` with a reason, or neither when it is cancelled; then `closed`.
    """

    accepted = Signal(object)
    failed = Signal(str)

    def __init__(self, screen: QScreen, title: str) -> None:
        super().__init__(screen)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.painted = False

    @property
    def zoom(self) -> float:
        return min(self.width() / LEAST_WIDTH, self.height() / LEAST_HEIGHT)

    @property
    def area(self) -> QRectF:
        return QRectF(0, 0, self.width() / self.zoom, self.height() / self.zoom)

    @property
    def display(self) -> Display:
        """Ask once it is `painted`."""
        return display_of(self.screen(), self.size_px)

    def on_canvas(self, x_px: float, y_px: float) -> QPointF:
        """Where a screen point is painted."""
        return self.from_px(x_px, y_px) / self.zoom

    def describe(self, words: str) -> None:
        """For screen readers, which cannot read paint."""
        if words != self.accessibleDescription():
            self.setAccessibleDescription(words)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted = True
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.scale(self.zoom, self.zoom)
            self.paint(painter, self.area)
