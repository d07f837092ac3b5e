"""A stimulus with its areas, on which they are drawn and moved by mouse or keyboard."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gazeline.study.areas import Area
from gazeline.study.placement import Placement
from gazeline.ui import theme
from gazeline.ui.calibration.painting import disc, faded, stroke
from gazeline.ui.painting import to_qpolygon
from gazeline.ui.study.area_store import LEAST_PX, grown, is_too_small, moved, width_px, with_corner, with_points

Tool = Literal["rectangle", "polygon"]

_REACH = 8
"""How near the pointer must come to a corner, in the widget's pixels."""
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_STEP_SHARE = 0.02


class AreaCanvas(QWidget):
    """It changes nothing itself: it tells what the user did, and is then given the areas again."""

    drawn = Signal(Area)
    reshaped = Signal(Area)
    """What the chosen area has become."""
    picked = Signal(int)
    tool_changed = Signal()

    def __init__(self) -> None:
        super().__init__(accessibleName="Stimulus with its areas", focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(240, 130)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.tool: Tool | None = None
        self._picture, self._size_px = QImage(), (1, 1)
        self._accuracy_px: float | None = None
        self._areas: list[Area] = []
        self._chosen = -1
        self._corners_px: list[np.ndarray] = []
        self._cursor_px = np.zeros(2)
        self._drag: Callable[[np.ndarray], Area] | None = None
        self._pressed_px = np.zeros(2)

    def show_stimulus(self, picture: QImage, size_px: tuple[int, int], accuracy_px: float | None) -> None:
        self._picture, self._size_px, self._accuracy_px = picture, size_px, accuracy_px
        self._cursor_px = np.divide(size_px, 2)
        self.use(None)

    def show_areas(self, areas: list[Area], chosen: int) -> None:
        self._areas, self._chosen = areas, chosen
        self.update()

    def use(self, tool: Tool | None) -> None:
        self.tool, self._corners_px = tool, []
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.tool_changed.emit()
        self.update()

    @property
    def placement(self) -> Placement:
        return Placement(self._size_px, (self.width(), self.height()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._pressed_px = self._cursor_px = self._point_px(event)
        if not self.tool and not self._take_hold():
            self.picked.emit(-1)
            self.use("rectangle")
        if self.tool:
            self._place_corner()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._cursor_px = self._point_px(event)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._cursor_px = self._point_px(event)
        drag, self._drag = self._drag, None
        dragged = not self._is_near(self._pressed_px, _REACH / 3)
        if drag and dragged:
            self._tell(self.reshaped.emit, drag(self._cursor_px))
        elif self.tool == "rectangle":
            self._place_corner() if dragged and self._corners_px else self.use(None)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._finish() if self.tool == "polygon" and len(self._corners_px) > 2 else self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            fine = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            step_px = np.multiply(_ARROWS[key], 1 if fine else max(round(_STEP_SHARE * max(self._size_px)), 1))
            self._step(step_px, growing=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif self.tool and key == Qt.Key.Key_Space:
            self._place_corner()
        elif self.tool and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish() if self.tool == "polygon" else self._place_corner()
        elif self.tool and key == Qt.Key.Key_Escape:
            self.use(None)
        else:
            super().keyPressEvent(event)

    def _point_px(self, event: QMouseEvent) -> np.ndarray:
        return self.placement.screen_to_stimulus((event.position().x(), event.position().y())).clip(0, self._size_px)

    def _is_near(self, point_px: np.ndarray, reach: float = _REACH) -> bool:
        return bool(np.linalg.norm(point_px - self._cursor_px) * self.placement.scale <= reach)

    def _take_hold(self) -> bool:
        """Of a corner of the chosen area, or else of the smallest area under the pointer."""
        if self._chosen >= 0:
            held = self._areas[self._chosen]
            for corner in [number for number, each in enumerate(held.outline_px) if self._is_near(each)][:1]:
                self._drag = lambda point_px, corner=corner: with_corner(held, corner, point_px)
                return True
        if under := [number for number, area in enumerate(self._areas) if area.contains(self._cursor_px[None])[0]]:
            number = min(under, key=lambda each: np.ptp(self._areas[each].outline_px, axis=0).prod())
            held = self._areas[number]
            self.picked.emit(number)
            self._drag = lambda point_px: moved(held, point_px - self._pressed_px, self._size_px)
        return bool(under)

    def _step(self, step_px: np.ndarray, growing: bool) -> None:
        if self.tool:
            self._cursor_px = (self._cursor_px + step_px).clip(0, self._size_px)
            self.update()
        elif self._chosen >= 0:
            area = self._areas[self._chosen]
            self._tell(self.reshaped.emit, grown(area, step_px) if growing else moved(area, step_px, self._size_px))

    def _place_corner(self) -> None:
        closing = len(self._corners_px) > 2 and self._is_near(self._corners_px[0])
        if not closing:
            self._corners_px.append(self._cursor_px)
        if closing or (self.tool == "rectangle" and len(self._corners_px) == 2):
            self._finish()
        self.update()

    def _finish(self) -> None:
        corners_px, least = np.array(self._corners_px), 3 if self.tool == "polygon" else 2
        if len(corners_px) >= least:
            self.use(None)
            self._tell(self.drawn.emit, with_points(Area("", "", ()), corners_px))

    def _tell(self, signal: Callable[[Area], object], area: Area) -> None:
        """But not of a shape that `areas.csv` could not hold."""
        low, high = area.outline_px.min(0), area.outline_px.max(0)
        if width_px(area) >= LEAST_PX and (low < self._size_px).all() and (high > 0).all():
            signal(area)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.BACKGROUND)
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(*self.placement.rectangle_px), self._picture)
            for number, area in enumerate(self._areas):
                chosen = number == self._chosen
                self._paint_area(painter, self._drag(self._cursor_px) if chosen and self._drag else area, chosen)
            if self.tool:
                self._paint_sketch(painter)
            if self.hasFocus():
                stroke(painter, theme.MUTED, 2)
                painter.drawRect(self.rect())

    def _paint_area(self, painter: QPainter, area: Area, chosen: bool) -> None:
        colour = theme.AMBER if is_too_small(area, self._accuracy_px) else theme.ACCENT
        outline = self._outline(painter, area.outline_px, colour, 0.25 if chosen else 0.1)
        if chosen:
            for corner in outline:
                disc(painter, QPointF(*corner), 5.5, theme.BACKGROUND)
                disc(painter, QPointF(*corner), 4, theme.TEXT)
            self._paint_accuracy(painter, area.outline_px.mean(0))
        left, top = outline[np.lexsort(outline.T)[0]]
        name = self.fontMetrics().elidedText(area.name, Qt.TextElideMode.ElideRight, 180)
        tag = QRectF(0, 0, self.fontMetrics().horizontalAdvance(name) + 12, self.fontMetrics().height() + 2)
        tag.moveBottomLeft(QPointF(min(max(left + 6, 0), self.width() - tag.width()), max(top, tag.height())))
        painter.fillRect(tag, colour)
        painter.setPen(theme.BACKGROUND)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, name)

    def _paint_sketch(self, painter: QPainter) -> None:
        points_px = np.array([*self._corners_px, self._cursor_px])
        if self.tool == "rectangle" and len(points_px) == 2:
            points_px = with_points(Area("", "", ()), points_px).outline_px
        self._outline(painter, points_px, theme.BLUE, 0.2)
        disc(painter, cursor := QPointF(*self.placement.stimulus_to_screen(self._cursor_px)), 6, theme.BACKGROUND)
        disc(painter, cursor, 4, theme.BLUE)
        self._paint_accuracy(painter, self._cursor_px)

    def _outline(self, painter: QPainter, points_px: np.ndarray, colour: QColor, opacity: float) -> np.ndarray:
        """With a dark edge, so that it shows on any picture."""
        outline = self.placement.stimulus_to_screen(points_px)
        stroke(painter, theme.BACKGROUND, 4)
        painter.setBrush(faded(colour, opacity))
        painter.drawPolygon(polygon := to_qpolygon(outline))
        stroke(painter, colour, 2)
        painter.drawPolygon(polygon)
        return outline

    def _paint_accuracy(self, painter: QPainter, centre_px: np.ndarray) -> None:
        if self._accuracy_px:
            centre, radius = self.placement.stimulus_to_screen(centre_px), self._accuracy_px * self.placement.scale
            for colour, style in (theme.BACKGROUND, Qt.PenStyle.SolidLine), (theme.TEXT, Qt.PenStyle.DashLine):
                stroke(painter, colour, 1.5, style)
                painter.drawEllipse(QPointF(*centre), radius, radius)
