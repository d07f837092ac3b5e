"""A slider over a recording, with its markers."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider

from gazeline.recording.markers import Marker
from gazeline.ui import theme
from gazeline.ui.calibration.painting import LEFT, disc, stroke

_MARGIN, _GROOVE_Y = 9, 11


class Timeline(QSlider):
    """Its values are milliseconds since the first frame."""

    def __init__(self, markers: Sequence[Marker], start_s: float, end_s: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName("Position")
        self.setMaximum(round(1000 * (end_s - start_s)))
        self.setStyleSheet(f"min-height: {2 * _GROOVE_Y + self.fontMetrics().height() + 4}px")
        self._markers = [(1000 * (each.time_s - start_s), each.label) for each in markers if each.time_s <= end_s]

    def x_of(self, position_ms: float) -> float:
        return _MARGIN + (self.width() - 2 * _MARGIN) * max(position_ms, 0) / max(self.maximum(), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.setValue(round(self.maximum() * (event.position().x() - _MARGIN) / (self.width() - 2 * _MARGIN)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            played = QLineF(_MARGIN, _GROOVE_Y, self.x_of(self.value()), _GROOVE_Y)
            stroke(painter, theme.LINE, 4)
            painter.drawLine(QLineF(_MARGIN, _GROOVE_Y, self.x_of(self.maximum()), _GROOVE_Y))
            stroke(painter, theme.ACCENT, 4)
            painter.drawLine(played)
            places = [self.x_of(position_ms) for position_ms, _ in self._markers]
            for x, next_x, (_, words) in zip(places, [*places[1:], self.width()], self._markers, strict=False):
                if next_x - x >= 0.25:
                    self._paint_marker(painter, x, next_x - x, words)
            disc(painter, played.p2(), 7, theme.AMBER if self.hasFocus() else theme.TEXT)

    def _paint_marker(self, painter: QPainter, x: float, room: float, words: str) -> None:
        stroke(painter, theme.BLUE, 1.5)
        painter.drawLine(QLineF(x, 4, x, self.height() - 2))
        box = QRectF(x + 4, 2 * _GROOVE_Y - 4, room - 6, self.height() - 2 * _GROOVE_Y + 4)
        if box.width() > 8:
            painter.setPen(theme.MUTED)
            painter.drawText(
                box, LEFT, self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(room - 6))
            )
