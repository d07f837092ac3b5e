"""Yaw and pitch over the last seconds."""

from collections import deque
from itertools import pairwise, takewhile

from PySide6.QtCore import QLineF, QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gazeline.sample import GazeSample
from gazeline.ui import theme

PX_PER_S = 50
RANGE_DEG = 50
HEIGHT_PX = 124

_KEPT_S = 55.0
_LONGEST_STEP_S = 0.5
_TICKS_DEG = (-40, -20, 0, 20, 40)
_COLOURS = (theme.ACCENT, theme.AMBER)
_PEN_PX = 1.6


def y_of(angle_deg: float) -> float:
    """Angles out of range lie on the edge."""
    return HEIGHT_PX / 2 + 0.5 - max(-1, min(1, angle_deg / RANGE_DEG)) * (HEIGHT_PX / 2 - 8)


class Plot(QWidget):
    """It shifts what is already painted and paints only the new strip, so a frame costs next to nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFixedHeight(HEIGHT_PX)
        self.setAccessibleName("Plot of the gaze's yaw and pitch")
        self._end_px = 0
        self.points: deque[tuple[float, tuple[float, float] | None]] = deque()
        """Times, with yaw and pitch in degrees where they are sure."""

    def add(self, sample: GazeSample) -> None:
        if sample.time_s is None or (self.points and sample.time_s <= self.points[-1][0]):
            self.clear()
        if sample.time_s is None:
            return
        angles_deg = (sample.yaw_deg or 0.0, sample.pitch_deg or 0.0) if sample.status == "ok" else None
        self.points.append((sample.time_s, angles_deg))
        while self.points[0][0] < sample.time_s - _KEPT_S:
            self.points.popleft()

    def catch_up(self) -> None:
        """Show what has been added."""
        end_px = round(self.points[-1][0] * PX_PER_S) if self.points else 0
        area, shift_px, self._end_px = self._area(), end_px - self._end_px, end_px
        if not 0 <= shift_px < area.width():
            self.update()
        else:
            self.scroll(-shift_px, 0, area)
            self.update(area.adjusted(area.width() - shift_px - 4, 0, 0, 0))

    def clear(self) -> None:
        self.points.clear()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self._area()
        strip = event.rect() & area
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.PANEL)
            if not area.contains(event.rect()):
                self._paint_margins(painter, area)
            painter.setClipRect(strip)
            for tick_deg in _TICKS_DEG:
                colour = theme.RAISED if tick_deg else theme.LINE.lighter(130)
                painter.fillRect(strip.left(), int(y_of(tick_deg)), strip.width(), 1, colour)
            self._paint_traces(painter, strip.left(), area.right() - 2 - self._end_px)

    def _paint_traces(self, painter: QPainter, left_px: int, zero_px: int) -> None:
        first_s = (left_px - 2 - zero_px) / PX_PER_S
        steps = [
            (zero_px + late_s * PX_PER_S, late, zero_px + early_s * PX_PER_S, early)
            for (late_s, late), (early_s, early) in takewhile(
                lambda step: step[0][0] >= first_s, pairwise(reversed(self.points))
            )
            if late and early and late_s - early_s <= _LONGEST_STEP_S
        ]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for axis, colour in enumerate(_COLOURS):
            painter.setPen(QPen(colour, _PEN_PX))
            painter.drawLines([QLineF(x1, y_of(a[axis]), x2, y_of(b[axis])) for x1, a, x2, b in steps])

    def _paint_margins(self, painter: QPainter, area: QRect) -> None:
        painter.setFont(theme.scaled(self.font(), 0.85))
        painter.setPen(theme.MUTED)
        for tick_deg in _TICKS_DEG:
            box = QRect(0, int(y_of(tick_deg)) - 10, area.left() - 8, 20)
            text = f"{tick_deg}°".replace("-", "−")
            painter.drawText(box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)

    def _area(self) -> QRect:
        return self.rect().adjusted(40, 4, 0, -4)
