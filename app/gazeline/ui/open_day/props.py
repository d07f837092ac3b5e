"""What moves: a pair of eyes, balloons, and the light that shows where a visitor looked."""

import math
import random
from collections.abc import Sequence

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QRadialGradient

from gazeline.ui import theme
from gazeline.ui.calibration.painting import disc, faded, oval, ring, stroke
from gazeline.ui.open_day.game import BURST_S, RISE_S, STAY_S, Balloon
from gazeline.ui.open_day.picture import CREAM, GOLD, INK, at
from gazeline.ui.open_day.sights import Look

_VEIL_CELLS = 96
_VEIL_SIGMA_CELLS = 4.5
_FULLY_LIT_S = 0.3


def paint_eyes(painter: QPainter, centre: QPointF, towards: QPointF, openness: float) -> None:
    """They look at most 1 each way."""
    for side in (-1, 1):
        middle, white = centre + QPointF(side * 105, 0), QPainterPath()
        if openness < 0.2:
            stroke(painter, CREAM, 10)
            painter.drawArc(QRectF(middle.x() - 84, middle.y() - 50, 168, 100), 195 * 16, 150 * 16)
            continue
        white.addEllipse(middle, 88, 104 * openness)
        painter.fillPath(white, CREAM)
        painter.save()
        painter.setClipPath(white)
        iris = middle + towards * 40 - QPointF(side * 5, 0)
        for radius, colour in ((46, theme.ACCENT.darker(150)), (40, theme.ACCENT), (24, INK)):
            disc(painter, iris, radius, colour)
        disc(painter, iris + QPointF(-13, -15), 9, QColor("white"))
        painter.restore()


def paint_balloon(painter: QPainter, screen: QRectF, balloon: Balloon, time_s: float) -> None:
    age_s = time_s - balloon.since_s
    to_go = max(1 - age_s / RISE_S, 0) ** 3 - max((age_s - STAY_S) / RISE_S, 0) ** 2
    colour, sway = QColor.fromHsvF(balloon.hue, 0.68, 1), math.sin(1.7 * time_s + 20 * balloon.hue)
    painter.save()
    painter.translate(at(screen, (balloon.place[0], balloon.place[1] + to_go)) + QPointF(0, 7 * sway))
    painter.rotate(4 * sway + 5 * balloon.air * math.sin(40 * time_s))
    painter.scale(*[1 + 0.55 * balloon.air] * 2)
    string = QPainterPath(QPointF(0, 66))
    string.cubicTo(-16 * sway, 90, 16 * sway, 110, 0, 135)
    stroke(painter, faded(CREAM, 0.6), 1.5)
    painter.drawPath(string)
    oval(painter, QPointF(0, 65), 7, 5, colour.darker(140))
    shade = QRadialGradient(QPointF(-18, -24), 95)
    shade.setStops([(0, colour.lighter(135)), (0.5, colour), (1, colour.darker(160))])
    painter.setBrush(shade)
    painter.drawEllipse(QPointF(), 53, 63)
    oval(painter, QPointF(-24, -36), 7, 11, faded(CREAM, 0.55))
    # A face draws the gaze to the middle, and it is startled to be seen.
    for side in (-1, 1):
        disc(painter, QPointF(side * 14, -6), 8 + 4 * balloon.air, CREAM)
        disc(painter, QPointF(side * 13, -5), 4, INK)
    if balloon.air > 0.1:
        oval(painter, QPointF(0, 21), 4 + 5 * balloon.air, 3 + 9 * balloon.air, INK)
    else:
        stroke(painter, INK, 2.5)
        painter.drawArc(QRectF(-11, 4, 22, 18), 200 * 16, 140 * 16)
    painter.restore()


def paint_confetti(painter: QPainter, centre: QPointF, age_s: float, hue: float, reach: float = 230) -> None:
    if not 0 <= (age := age_s / BURST_S) < 1:
        return
    chance, out = random.Random(hue), 1 - (1 - age) ** 4
    ring(painter, centre, 70 + 0.5 * reach * out, faded(CREAM, 1 - 4 * age), 4)
    for _ in range(36):
        angle, far = chance.uniform(0, math.tau), reach * chance.uniform(0.3, 1) * out
        colour = QColor.fromHsvF((hue + chance.uniform(-0.15, 0.15)) % 1, 0.65, 1)
        painter.save()
        painter.translate(centre + QPointF(far * math.cos(angle), far * math.sin(angle) + 110 * age**2))
        painter.rotate(chance.uniform(-700, 700) * age + 57 * angle)
        painter.fillRect(QRectF(-7, -3.5, 14, 7), faded(colour, 2.5 * (1 - age)))
        painter.restore()


def paint_looks(painter: QPainter, screen: QRectF, looks: Sequence[Look], strength: float = 1.0) -> None:
    """Night falls on the picture, except where it was looked at. A thread shows the order."""
    rows = round(_VEIL_CELLS * screen.height() / screen.width())
    x, y, durations_s = np.array([(*look.place, look.duration_s) for look in looks]).reshape(-1, 3).T
    seconds = np.histogram2d(y, x, (rows, _VEIL_CELLS), ((0, 1), (0, 1)), weights=durations_s)[0].astype(np.float32)
    nearby_s = cv2.GaussianBlur(seconds, (0, 0), _VEIL_SIGMA_CELLS) * math.tau * _VEIL_SIGMA_CELLS**2
    veil = np.zeros((rows, _VEIL_CELLS, 4), np.uint8)
    veil[..., 3] = 205 * np.exp(-strength * nearby_s / _FULLY_LIT_S)
    painter.drawImage(screen, QImage(veil.data, _VEIL_CELLS, rows, QImage.Format.Format_ARGB32_Premultiplied))
    stroke(painter, faded(GOLD, 0.8 * strength), 3, Qt.PenStyle.DotLine)
    stops = _stops([at(screen, look.place) for look in looks])
    painter.drawPolyline(stops)
    for stop in stops:
        disc(painter, stop, 6, GOLD, strength)


def _stops(points: Sequence[QPointF]) -> list[QPointF]:
    """The middle of each run of points that stay together. Lone points are the gaze on its way."""
    runs: list[list[QPointF]] = []
    for point in points:
        if not runs or (point - runs[-1][0]).manhattanLength() > 130:
            runs.append([])
        runs[-1].append(point)
    return [sum(run, QPointF()) / len(run) for run in runs if len(run) > 1]
