"""The backdrops, drawn by code: a night sky, and a bay with six things to look at."""

import math
import random

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QGradient, QLinearGradient, QPainter, QPainterPath, QPolygonF, QRadialGradient

from gazeline.ui.calibration.painting import disc, faded, oval, stroke
from gazeline.ui.open_day.game import Place
from gazeline.ui.open_day.sights import SIGHTS

HORIZON = 0.6
CREAM, CORAL, GOLD, INK = (QColor(name) for name in ("#fff4d9", "#f4604f", "#ffc857", "#15132b"))
_TEAL, _WHALE, _GINGER, _ROCK = (QColor(name) for name in ("#3cc9b5", "#6f9fe0", "#f29b4b", "#221d45"))


def at(area: QRectF, place: Place) -> QPointF:
    return area.topLeft() + QPointF(place[0] * area.width(), place[1] * area.height())


def paint_sky(painter: QPainter, area: QRectF) -> None:
    painter.fillRect(area, _fade_down(area, "#0d1033", "#252063", "#4a2c73"))
    _stars(painter, area)
    for height, phase, colour in ((0.9, 1.0, QColor("#2b1f56")), (0.95, 3.5, INK)):
        ridge = [at(area, (x / 60, height + 0.025 * math.sin(x / 7 + phase))) for x in range(61)]
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([area.bottomLeft(), *ridge, area.bottomRight()]))


def paint_bay(painter: QPainter, area: QRectF) -> None:
    sky, sea = QRectF(area), QRectF(area)
    sky.setHeight(area.height() * HORIZON + 1)
    sea.setTop(at(area, (0, HORIZON)).y())
    painter.fillRect(sky, _fade_down(sky, "#1a1c56", "#5b3c8f", "#f59a7b"))
    _stars(painter, sky.adjusted(0, 0, 0, -0.35 * sky.height()))
    painter.fillRect(sea, _fade_down(sea, "#55529c", "#203a78", "#12214d"))
    chance = random.Random(2)
    for _ in range(70):
        start, depth = at(sea, (chance.random(), near := chance.uniform(0.03, 1))), 0.3 + near
        stroke(painter, faded(CREAM, 0.16), 2 * depth)
        painter.drawLine(start, start + QPointF(36 * depth, 0))
    drawings = {"moon": _moon, "balloon": _balloon, "lighthouse": _lighthouse, "cat": _cat, "boat": _boat}
    for name, draw in (drawings | {"whale": _whale}).items():
        painter.save()
        painter.translate(at(area, SIGHTS[name]))
        draw(painter)
        painter.restore()


def glow(painter: QPainter, centre: QPointF, radius: float, colour: QColor) -> None:
    light = QRadialGradient(centre, radius)
    light.setStops([(0, colour), (1, faded(colour, 0))])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(light)
    painter.drawEllipse(centre, radius, radius)


def _fade_down(area: QRectF, *colours: str) -> QGradient:
    gradient = QLinearGradient(area.topLeft(), area.bottomLeft())
    gradient.setStops([(number / (len(colours) - 1), QColor(name)) for number, name in enumerate(colours)])
    return gradient


def _stars(painter: QPainter, area: QRectF) -> None:
    chance = random.Random(1)
    for _ in range(110):
        disc(
            painter, at(area, (chance.random(), chance.random())), chance.uniform(0.6, 1.7), CREAM, chance.random() / 2
        )


def _shape(painter: QPainter, brush: QColor | QGradient, *corners: tuple[float, float]) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QBrush(brush))
    painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))


def _curve(*points: tuple[float, float]) -> QPainterPath:
    """A start, and then a control point and an end for each arc."""
    path = QPainterPath(QPointF(*points[0]))
    for control, end in zip(points[1::2], points[2::2], strict=True):
        path.quadTo(QPointF(*control), QPointF(*end))
    return path


def _line(painter: QPainter, colour: QColor, width: float, *points: tuple[float, float]) -> None:
    stroke(painter, colour, width)
    painter.drawPath(_curve(*points))


def _moon(painter: QPainter) -> None:
    glow(painter, QPointF(), 150, faded(CREAM, 0.45))
    disc(painter, QPointF(), 62, CREAM)
    for x, y, radius in ((-28, -36, 8), (36, -26, 6), (12, -46, 4)):
        disc(painter, QPointF(x, y), radius, GOLD, 0.35)
    for side in (-1, 1):
        disc(painter, QPointF(side * 36, 14), 9, CORAL, 0.3)
        _line(painter, _ROCK, 3, (side * 32, -6), (side * 22, 5), (side * 12, -6))
    _line(painter, _ROCK, 3, (-14, 22), (0, 36), (14, 22))


def _balloon(painter: QPainter) -> None:
    for side in (-1, 1):
        _line(painter, CREAM, 1.5, (side * 18, 56), (side * 16, 70), (side * 13, 88))
    disc(painter, QPointF(0, 80), 7, CREAM)
    _shape(painter, _GINGER.darker(150), (-17, 86), (17, 86), (13, 108), (-13, 108))
    for width, colour in ((1.0, CORAL), (0.74, CREAM), (0.46, _TEAL), (0.16, GOLD)):
        right = [(18, 58), (74, 8), (72, -30), (68, -96), (0, -98)]
        outline = [(x * width, y) for x, y in right] + [(-x * width, y) for x, y in right[-2::-1]]
        painter.fillPath(_curve(*outline), colour)


def _lighthouse(painter: QPainter) -> None:
    beam = QLinearGradient(0, 0, -330, 0)
    beam.setStops([(0, faded(GOLD, 0.55)), (1, faded(GOLD, 0))])
    _shape(painter, beam, (0, -72), (-330, -130), (-330, -20))
    painter.fillPath(_curve((-120, 215), (-90, 120), (0, 122), (130, 110), (260, 215)), _ROCK)
    for number in range(5):
        top, half = -50 + 38 * number, 22 + 3.5 * number
        colour = CORAL if number % 2 else CREAM
        _shape(painter, colour, (-half, top), (half, top), (half + 3.5, top + 38.5), (-half - 3.5, top + 38.5))
    glow(painter, QPointF(0, -72), 75, GOLD)
    _shape(painter, CREAM, (-16, -90), (16, -90), (16, -56), (-16, -56))
    _shape(painter, _ROCK, (-31, -58), (31, -58), (27, -48), (-27, -48))
    _shape(painter, CORAL, (-26, -88), (0, -114), (26, -88))
    _shape(painter, _ROCK, (-8, 140), (-8, 114), (8, 114), (8, 140))


def _cat(painter: QPainter) -> None:
    for x in (-120, -30, 62):
        _shape(painter, INK, (x, 80), (x + 18, 80), (x + 18, 190), (x, 190))
    _shape(painter, _ROCK.lighter(130), (-500, 70), (100, 70), (100, 90), (-500, 90))
    _line(painter, _GINGER, 12, (24, 62), (78, 66), (62, 22), (54, 4), (70, -4))
    oval(painter, QPointF(0, 32), 36, 40, _GINGER)
    oval(painter, QPointF(0, 38), 17, 28, CREAM)
    oval(painter, QPointF(0, -22), 36, 30, _GINGER)
    for side in (-1, 1):
        _shape(painter, _GINGER, (side * 35, -28), (side * 31, -68), (side * 7, -48))
        oval(painter, QPointF(side * 14, 67), 12, 6, CREAM)
        disc(painter, QPointF(side * 14, -25), 8.5, QColor("#d7f56a"))
        oval(painter, QPointF(side * 14, -25), 3, 7, INK)
        _line(painter, INK, 1.5, (0, -11), (side * 4, -2), (side * 10, -7))
        for rise in (-5, 3):
            _line(painter, CREAM, 1.2, (side * 20, -10), (side * 36, -12 + rise), (side * 54, -10 + 2 * rise))
    _shape(painter, CORAL, (-4, -15), (4, -15), (0, -10))


def _boat(painter: QPainter) -> None:
    _line(painter, _ROCK, 4, (0, -98), (0, 0), (0, 40))
    painter.fillPath(_curve((-5, -88), (-52, -40), (-66, 26), (-30, 26), (-5, 26)), CREAM)
    painter.fillPath(_curve((5, -72), (52, -30), (58, 26), (30, 26), (5, 26)), GOLD)
    _shape(painter, CORAL, (2, -99), (28, -91), (2, -83))
    painter.fillPath(_curve((-82, 35), (-68, 70), (-40, 70), (0, 70), (44, 70), (72, 66), (86, 35)), CORAL)
    for x in (-30, 0, 30):
        disc(painter, QPointF(x, 51), 5, CREAM)
    _line(painter, faded(CREAM, 0.6), 3, (-96, 70), (-50, 78), (0, 70), (50, 64), (98, 72))


def _whale(painter: QPainter) -> None:
    back = [(-100, 50), (-106, -34), (-28, -34), (28, -34), (58, 18), (84, 36), (92, -8)]
    tail = [(66, -14), (68, -42), (94, -42), (102, -24), (116, -42), (138, -34), (136, -10), (112, -4)]
    painter.fillPath(_curve(*back, *tail, (116, 40), (90, 50)), _WHALE)
    disc(painter, QPointF(-56, 6), 8, CREAM)
    disc(painter, QPointF(-57, 7), 4.5, INK)
    _line(painter, INK, 3, (-96, 26), (-66, 42), (-38, 26))
    for reach, height in ((-36, -66), (-14, -88), (14, -88), (36, -66)):
        _line(painter, faded(CREAM, 0.85), 4, (-34, -42), (-34 + reach / 5, height - 10), (-34 + reach, height))
    _line(painter, faded(CREAM, 0.6), 3, (-118, 50), (-60, 58), (0, 50), (60, 44), (122, 52))
