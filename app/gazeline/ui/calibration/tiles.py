"""A full-screen demonstration: tiles that light up as they are looked at."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QScreen

from gazeline.ui import theme
from gazeline.ui.calibration import painting
from gazeline.ui.calibration.screen_point import ScreenPoint
from gazeline.ui.fullscreen import FullScreen
from gazeline.ui.host import Host

COLUMNS, ROWS = 4, 3
GAP = 8
STICKY = 0.62
"""A lit tile stays lit until the gaze is this many tiles from its middle, so that a border does not flicker."""
TICK_MS = 33
RISE, FALL = 0.35, 0.1


class Tiles(FullScreen):
    def __init__(self, host: Host, screen: QScreen) -> None:
        super().__init__(screen)
        self.setWindowTitle("Gazeline tiles")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.lit: tuple[int, int] | None = None
        """The column and row that is looked at."""
        self._glow = np.zeros((COLUMNS, ROWS))
        self._point = ScreenPoint(host, self)
        self._point.moved.connect(self._follow)
        timer = QTimer(self)
        timer.timeout.connect(self._fade)
        timer.start(TICK_MS)

    def _follow(self, share: QPointF | None) -> None:
        if share is None:
            self.lit = None
            return
        x, y = share.x() * COLUMNS, share.y() * ROWS
        if self.lit is None or max(abs(x - self.lit[0] - 0.5), abs(y - self.lit[1] - 0.5)) > STICKY:
            near = -0.5 < x < COLUMNS + 0.5 and -0.5 < y < ROWS + 0.5
            column, row = min(max(math.floor(x), 0), COLUMNS - 1), min(max(math.floor(y), 0), ROWS - 1)
            self.lit = (column, row) if near else None

    def _fade(self) -> None:
        change = -FALL * self._glow
        if self.lit:
            change[self.lit] = RISE * (1 - self._glow[self.lit])
        self._glow += change
        if abs(change).max() > 1e-3:
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = (self.width() - GAP) / COLUMNS, (self.height() - GAP) / ROWS
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), theme.BACKGROUND)
            painter.setPen(Qt.PenStyle.NoPen)
            for (column, row), glow in np.ndenumerate(self._glow):
                hue = (0.42 + 0.09 * column + 0.06 * row) % 1
                painter.setBrush(QColor.fromHsvF(hue, 0.35 + 0.35 * glow, 0.16 + 0.78 * glow))
                tile = QRectF(GAP + column * width, GAP + row * height, width - GAP, height - GAP)
                painter.drawRoundedRect(tile, 14, 14)
            painting.text(painter, QRectF(self.rect()), 0.96, "Look at a tile. Escape leaves.", 16, theme.MUTED)
