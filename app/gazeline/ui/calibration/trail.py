"""The gaze on a Canvas: a ring that eases after it, and a tail."""

import math
from collections import deque

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from gazeline.sources.clock import now_s
from gazeline.ui import theme
from gazeline.ui.calibration.painting import disc, faded, ring
from gazeline.ui.calibration.screen_point import HOLD_S

EASE_S = 0.12
TAIL_S = 0.45


class Trail:
    def __init__(self) -> None:
        self._aim, self._aimed_s = QPointF(), -math.inf
        self._tail: deque[tuple[float, QPointF]] = deque()

    def aim(self, point: QPointF) -> None:
        self._aim, self._aimed_s = point, now_s()

    def paint(self, painter: QPainter, radius: float, colour: QColor) -> None:
        time_s, tail = now_s(), self._tail
        if time_s - self._aimed_s > HOLD_S:
            tail.clear()
            return
        last_s, last = tail[-1] if tail else (time_s, self._aim)
        tail.append((time_s, centre := self._aim + (last - self._aim) * math.exp((last_s - time_s) / EASE_S)))
        while time_s - tail[0][0] > TAIL_S:
            tail.popleft()
        for then_s, point in tail:
            left = 1 - (time_s - then_s) / TAIL_S
            disc(painter, point, 0.25 * radius * left, colour, 0.3 * left)
        disc(painter, centre, radius, colour, 0.12)
        ring(painter, centre, radius, faded(theme.BACKGROUND, 0.5), 6)
        ring(painter, centre, radius, colour, 3)
