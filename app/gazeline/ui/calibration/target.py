"""The thing to look at: where it is between frames, and how it looks."""

import math
from collections.abc import Callable

from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gazeline.procedures.steps import Scene
from gazeline.sources.clock import now_s
from gazeline.ui import theme
from gazeline.ui.calibration.painting import disc, faded, oval, ring, stroke, text

GLIDE_MS = 220
RADIUS = 22
REACH = 60
"""Nothing of a target is painted further than this from its centre."""
_MOST_AHEAD_S = 0.4
_SHELLS = [QColor(name) for name in ("#ff5d5d", "#ffb84d", "#7be06b", "#5cc8ff", "#d38bff")]
_INK = QColor("#1a1420")


class TargetView:
    def __init__(self, on_canvas: Callable[[float, float], QPointF], lively: bool) -> None:
        self._on_canvas, self._lively = on_canvas, lively
        self._scene = Scene("position")
        self._from: QPointF | None = None
        self._jumped_s = self._frame_s = -math.inf

    def show(self, scene: Scene, frame_s: float | None) -> None:
        """`frame_s` is the time of the frame that led to this scene."""
        if scene.target_px != self._scene.target_px and not scene.glide:
            self._from, self._jumped_s = self.centre(), now_s()
        self._scene, self._frame_s = scene, frame_s or -math.inf

    def centre(self) -> QPointF | None:
        scene = self._scene
        if (glide := scene.glide) and scene.progress:
            # The scene is as old as its frame. Drawn for the present, the target moves evenly at any frame rate.
            ahead_s = min(max(now_s() - self._frame_s, 0), _MOST_AHEAD_S)
            return self._on_canvas(*glide.at(scene.progress * glide.duration_s + ahead_s))
        if scene.target_px is None:
            return None
        place, left = self._on_canvas(*scene.target_px), max(1 - (now_s() - self._jumped_s) * 1000 / GLIDE_MS, 0)
        return place if self._from is None else place + (self._from - place) * left**3

    def box(self, margin: float = 0.0) -> QRectF:
        """Around all that is painted of it; empty where there is no target."""
        centre = self.centre()
        return QRectF() if centre is None else QRectF(centre, centre) + QMarginsF(*[REACH + margin] * 4)

    def paint(self, painter: QPainter, area: QRectF, words: str) -> None:
        if (centre := self.centre()) is None or self._scene.target_px is None:
            return
        words = words.replace("dot", "ladybird") if self._lively else words
        _caption(painter, area, self._on_canvas(*self._scene.target_px), words)
        progress = 0.5 if self._scene.glide else self._scene.progress
        if self._lively:
            _ladybird(painter, centre, progress, _SHELLS[self._scene.stage.item % len(_SHELLS)])
        else:
            _dot(painter, centre, progress)


def _caption(painter: QPainter, area: QRectF, centre: QPointF, words: str) -> None:
    """Words by a target, so that the way back from reading them is short."""
    column = QRectF(min(max(centre.x() - 280, 0), area.width() - 560), 0, 560, area.height())
    y = centre.y() + (90 if centre.y() < 0.8 * area.height() else -90)
    text(painter, column, y / area.height(), words, 20)


def _dot(painter: QPainter, centre: QPointF, progress: float) -> None:
    """A pulsing disc that shrinks onto its centre, which draws the eye there."""
    radius = RADIUS * (1 - 0.55 * progress)
    disc(painter, centre, radius * (1.5 + 0.2 * math.sin(now_s() * 7)), theme.ACCENT, 0.2)
    disc(painter, centre, radius, theme.ACCENT)
    disc(painter, centre, 3, theme.BACKGROUND)


def _ladybird(painter: QPainter, centre: QPointF, progress: float, shell: QColor) -> None:
    """It wriggles and beats its wings, and rings close in on it. All of it turns about the point to look at."""
    time_s = now_s()
    for phase in (time_s % 1, (time_s + 0.5) % 1):
        ring(painter, centre, (REACH - 4) * (1 - 0.6 * phase), faded(shell, 0.6 * phase), 2)
    painter.save()
    painter.translate(centre)
    painter.rotate(16 * math.sin(time_s * 5) + 360 * progress**2)
    painter.scale(*[1.15 - 0.45 * progress] * 2)
    for side in (-1, 1):
        painter.save()
        painter.rotate(side * (62 + 16 * math.sin(time_s * 16)))
        oval(painter, QPointF(0, 20), 9, 17, faded(theme.TEXT, 0.45))
        painter.restore()
        stroke(painter, theme.TEXT, 1.5)
        painter.drawLine(QPointF(side * 4, -24), QPointF(side * 11, -35))
        disc(painter, QPointF(side * 11, -35), 2.5, shell)
    disc(painter, QPointF(0, -17), 12, _INK.lighter(380))
    disc(painter, QPointF(0, 2), 19, shell)
    stroke(painter, _INK, 1.5)
    painter.drawLine(QPointF(0, -16), QPointF(0, 20))
    for side in (-1, 1):
        for x, y, radius in ((9, -5, 3.5), (8, 10, 4)):
            disc(painter, QPointF(side * x, y), radius, _INK)
        disc(painter, QPointF(side * 5, -21), 4.5, theme.TEXT)
        disc(painter, QPointF(side * 5, -20), 2.2, _INK)
    disc(painter, QPointF(), 3, theme.TEXT)
    painter.restore()
