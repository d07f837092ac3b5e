"""What the calibration dialog shows before the targets, below them and after them."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gazeline.procedures import verdict
from gazeline.procedures.runs import Outcome
from gazeline.procedures.steps import Scene
from gazeline.tracker import Tracked
from gazeline.ui import theme
from gazeline.ui.calibration.painting import LEFT, bar, card, disc, faded, fill, ring, stroke, text, write
from gazeline.ui.calibration.seat import paint_seat

STAGES_HEIGHT = 24
KEYS = "It starts by itself. Space goes on or skips a step; Escape cancels."


def briefing(painter: QPainter, area: QRectF, scene: Scene, tracked: Tracked, title: str, note: str) -> None:
    """The seat, and the stages to come."""
    middle = QPointF(area.center().x(), area.height() * 0.42)
    text(painter, area, 0.08, title, 34)
    paint_seat(painter, QRectF(middle.x() - 520, middle.y() - 200, 620, 400), tracked, scene.progress > 0)
    for number, name in enumerate(names := scene.stage.names):
        centre, now = middle + QPointF(170, 62 * (number - (len(names) - 1) / 2)), number == scene.stage.number
        disc(painter, centre, 19, theme.ACCENT if now else theme.LINE)
        write(painter, QRectF(centre, centre), str(number + 1), 19, theme.BACKGROUND if now else theme.TEXT)
        write(painter, QRectF(centre.x() + 36, centre.y() - 20, 420, 40), name, 24, align=LEFT)
    text(painter, area, 0.76, scene.text, 26, theme.TEXT if scene.progress else theme.AMBER)
    bar(painter, area, 0.82, scene.progress)
    text(painter, area, 0.91, f"{note}\n{KEYS}".strip(), 16, theme.MUTED)


def stages(painter: QPainter, area: QRectF, scene: Scene, target: QRectF) -> None:
    """Along the bottom edge, and dull, so as not to draw the eye. Words give way to the target."""
    stage = scene.stage
    for number, name in enumerate(stage.names):
        width = area.width() / len(stage.names)
        box = QRectF(number * width + 3, area.bottom() - 4, width - 6, 4)
        fill(painter, box, stage.number - number + (stage.item + scene.progress) / stage.items, theme.MUTED)
        now = number == stage.number
        words = f"{name}: {stage.item + 1} of {stage.items}" if now and stage.items > 1 else name
        if not (label := box.adjusted(0, 4 - STAGES_HEIGHT, 0, -4)).intersects(target):
            write(painter, label, words, 13, theme.TEXT if now else theme.MUTED)


def result(painter: QPainter, area: QRectF, outcome: Outcome, on_canvas: Callable[[float, float], QPointF]) -> None:
    """The map of where the gaze fell, the verdict, and the figures."""
    for each in outcome.results:
        centre = on_canvas(*each.target_px)
        stroke(painter, theme.MUTED, 1.5)
        painter.drawLine(centre, on_canvas(*each.points_px.mean(0)))
        ring(painter, centre, 12, theme.TEXT, 2)
        disc(painter, centre, 3, theme.TEXT)
        for point_px in each.points_px:
            disc(painter, on_canvas(*point_px), 5, theme.ACCENT, 0.6)
    text(painter, area, 0.07, "Look around: the blue ring follows your gaze", 22, theme.BLUE)
    if found := outcome.profile.validation:
        word, use = verdict.grade(found.accuracy_deg)
        box = QRectF(area.center().x() - 420, 0.335 * area.height(), 840, 0.23 * area.height())
        card(painter, box.adjusted(0, 0, 0, 0.095 * area.height() * bool(outcome.advice)), faded(theme.PANEL, 0.92))
        text(painter, area, 0.4, word, 52, theme.ACCENT if found.accuracy_deg < verdict.FAIR_DEG else theme.AMBER)
        text(painter, area, 0.475, use, 22)
        figures = (
            f"Accuracy {found.accuracy_deg:.1f}° ({found.accuracy_px:.0f} px) and precision"
            f" {found.precision_deg:.1f}° ({found.precision_px:.0f} px), on {found.targets} dots that were not fitted"
        )
        text(painter, area, 0.525, figures, 16, theme.MUTED)
        text(painter, QRectF(box.left(), 0, box.width(), area.height()), 0.6, outcome.advice, 20, theme.AMBER)
