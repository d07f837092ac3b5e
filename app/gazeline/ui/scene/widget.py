"""The scene as a widget that the mouse and the keyboard turn."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QRegion, QWheelEvent
from PySide6.QtWidgets import QWidget

from gazeline.geometry.screen import Screen
from gazeline.overlay import colour_of, opacity_of
from gazeline.shapes import Polygon
from gazeline.tracker import Tracked, TrackedFace
from gazeline.ui import theme
from gazeline.ui.keyboard import ARROW_KEYS, keep_keys
from gazeline.ui.painting import paint_shapes
from gazeline.ui.scene import furniture, heads
from gazeline.ui.scene.heat import Heat
from gazeline.ui.scene.rays import plumb_line, ray_shapes, spot_mm
from gazeline.ui.scene.viewpoint import Framing, Turn, Viewpoint

HEAT_S = 0.4
"""How often the heat map is painted afresh."""

_RESTING_S, _RESTING_COSINE = 0.22, math.cos(math.radians(2))
_DEG_PER_PX = 0.4
_KEY_MOVES: dict[int, tuple[float, float, float]] = {
    Qt.Key.Key_Left: (-10, 0, 1),
    Qt.Key.Key_Right: (10, 0, 1),
    Qt.Key.Key_Up: (0, -10, 1),
    Qt.Key.Key_Down: (0, 10, 1),
    Qt.Key.Key_Plus: (0, 0, 1.15),
    Qt.Key.Key_Equal: (0, 0, 1.15),
    Qt.Key.Key_Minus: (0, 0, 1 / 1.15),
}
_EMPTY_SEAT_MM = np.array([0.0, 0, 600])
_AROUND_HEAD_MM = np.array([[0, -130, 0], [0, 170, 0], [0, 0, 190]])
_CAMERA_MM = np.array([[0.0, -60, -40]])
_REFRAME_FROM, _REFRAME_UNTIL = 0.22, 0.03


@dataclass(frozen=True, eq=False)
class _Figure:
    head: heads.Sprite
    ray: list[Polygon]
    ray_in_front: bool
    area: QRect


class Scene(QWidget):
    """What stands still is painted once and kept. A result repaints only the heads and rays."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(220, 160)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleName("3D scene")
        self.setToolTip("Drag to turn, scroll to zoom, double-click to go back.\nKeys: the arrows, + and −, Home.")
        keep_keys(self, ARROW_KEYS)
        self.turn = Turn()
        self.heat: Heat | None = None
        self._tracked: Tracked | None = None
        self._drawn: Tracked | None = None
        self._screen: Screen | None = None
        self._framing = self._wanted_framing([_EMPTY_SEAT_MM])
        self._reframing = False
        self._viewpoint = Viewpoint(self.turn, self._framing, (0, 0))
        self._backdrop: QPixmap | None = None
        self._figures: list[_Figure] = []
        self._heat_image: QImage | None = None
        self._heat_shown_s = 0.0
        self._dragged_from = QPointF()

    @property
    def viewpoint(self) -> Viewpoint:
        old, size_px = self._viewpoint, (self.width(), self.height())
        if (old.turn, old.framing, old.size_px) != (self.turn, self._framing, size_px):
            self._viewpoint, self._backdrop = Viewpoint(self.turn, self._framing, size_px), None
        return self._viewpoint

    def show_result(self, tracked: Tracked | None) -> None:
        jumped = not (tracked and self._tracked and self._tracked.faces) or tracked.frame.time_s is None
        self._tracked = tracked
        screen = tracked.correction.calibration.screen if tracked and tracked.correction else None
        if screen is not self._screen:
            self._screen, self._backdrop, self._heat_image, self._reframing = screen, None, None, True
            self.heat = Heat(screen.size_px) if screen else None
        if tracked and tracked.faces:
            self._reframe(self._wanted_framing([face.observation.origin_mm for face in tracked.faces]), jumped)
        changed = self._warm(tracked) if tracked else QRegion()
        if self._reframing or not _alike(tracked, self._drawn):
            before, self._figures = self._figures, self._make_figures()
            for figure in *before, *self._figures:
                changed += figure.area
        self.update(changed if self._backdrop else self.rect())

    def set_turn(self, turn: Turn) -> None:
        self.turn = turn
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        viewpoint = self.viewpoint
        if self._backdrop is None or self._backdrop.devicePixelRatio() != self.devicePixelRatioF():
            self._backdrop, self._figures = self._make_backdrop(), self._make_figures()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for figure in self._figures:
                paint_shapes(painter, [] if figure.ray_in_front else figure.ray)
                painter.drawImage(figure.head.area, figure.head.image)
                paint_shapes(painter, figure.ray if figure.ray_in_front else [])
            if viewpoint.position_mm[2] < 0:
                self._paint_furniture(painter)
            if self.hasFocus():
                painter.setPen(theme.TEXT)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(2.5, 2.5, -2.5, -2.5), 6, 6)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._dragged_from = (event.position() - self._dragged_from) * _DEG_PER_PX, event.position()
        self.set_turn(self.turn.moved(moved.x(), moved.y()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()
        self.set_turn(Turn())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.set_turn(self.turn.moved(zoom=1.001 ** event.angleDelta().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEY_MOVES:
            self.set_turn(self.turn.moved(*_KEY_MOVES[event.key()]))
        elif event.key() == Qt.Key.Key_Home:
            self.set_turn(Turn())
        else:
            super().keyPressEvent(event)

    def _wanted_framing(self, origins_mm: list[np.ndarray]) -> Framing:
        screen_mm = [furniture.corners_mm(self._screen)] if self._screen else []
        return Framing.around(np.vstack([_CAMERA_MM, *screen_mm, *(each + _AROUND_HEAD_MM for each in origins_mm)]))

    def _reframe(self, wanted: Framing, at_once: bool) -> None:
        """The view holds still while people fidget, and glides after them when they have really moved."""
        difference = self._framing.difference(wanted)
        self._reframing = difference > (_REFRAME_UNTIL if self._reframing else _REFRAME_FROM)
        if self._reframing:
            self._framing = self._framing.towards(wanted, 1 if at_once or difference > 0.7 else 0.3)

    def _warm(self, tracked: Tracked) -> QRegion:
        """Adds to the heat map, and gives the part of the widget that has to be painted for it."""
        if not (self.heat and self._screen):
            return QRegion()
        self.heat.add(tracked.samples[0])
        if abs(tracked.frame.position_s - self._heat_shown_s) < HEAT_S:
            return QRegion()
        self._heat_image, self._heat_shown_s = self.heat.image(), tracked.frame.position_s
        area = _bounds(self.viewpoint.project(furniture.corners_mm(self._screen)))
        if self._backdrop:
            with QPainter(self._backdrop) as painter:
                painter.setClipRect(area)
                self._paint_backdrop(painter)
        return QRegion(area)

    def _make_figures(self) -> list[_Figure]:
        """The furthest first."""
        self._drawn = self._tracked
        viewpoint, faces = self.viewpoint, self._tracked.faces if self._tracked else ()
        depths_mm = {face: viewpoint.to_viewer_mm(face.observation.origin_mm)[2] for face in faces}
        return [self._figure(face) for face in sorted(faces, key=lambda face: -depths_mm[face])]

    def _figure(self, face: TrackedFace) -> _Figure:
        assert self._tracked
        viewpoint, seen, sample = self.viewpoint, face.observation, face.sample
        placed = viewpoint.place(seen.origin_mm, seen.head_to_camera.T)
        head = heads.head_sprite(placed, self.devicePixelRatioF(), heads.face_points(self._tracked.frame, seen))
        if (direction := sample.direction) is None:
            return _Figure(head, [], False, head.area.toAlignedRect())
        spot = spot_mm(sample, self._screen)
        reach_mm = min(0.88 * float(np.linalg.norm(seen.origin_mm)), 1.1 * self._framing.radius_mm)
        end_mm, screen = (seen.origin_mm + reach_mm * direction, None) if spot is None else (spot, self._screen)
        colour, opacity = colour_of(face, self._tracked), opacity_of(face)
        ray = ray_shapes(viewpoint, seen.origin_mm, end_mm, sample.uncertainty_deg or 0, screen, colour, opacity)
        if spot is None:
            ray = plumb_line(viewpoint, end_mm, furniture.floor_mm(self._screen), colour) + ray
        area = _bounds(np.vstack([shape.points_px for shape in ray])) | head.area.toAlignedRect()
        return _Figure(head, ray, placed.viewer_mm[2] < 0, area)

    def _make_backdrop(self) -> QPixmap:
        backdrop = QPixmap(self.size() * self.devicePixelRatioF())
        backdrop.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(backdrop) as painter:
            self._paint_backdrop(painter)
        return backdrop

    def _paint_backdrop(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), theme.BACKGROUND)
        furniture.paint_floor(painter, self.viewpoint, furniture.floor_mm(self._screen))
        if self.viewpoint.position_mm[2] >= 0:
            self._paint_furniture(painter)
        painter.setFont(theme.scaled(self.font(), 0.9))
        painter.setPen(theme.MUTED)
        note = "The heat map shows the last seconds" if self._screen else "Calibrate at a camera to add the screen"
        text = f"3D scene: drag to turn it\n{note}"
        painter.drawText(self.rect().adjusted(14, 10, -8, 0), Qt.TextFlag.TextWordWrap, text)

    def _paint_furniture(self, painter: QPainter) -> None:
        painter.setFont(theme.scaled(self.font(), 0.9))
        if self._screen:
            furniture.paint_screen(painter, self.viewpoint, self._screen, self._heat_image)
        furniture.paint_camera(painter, self.viewpoint)


def _alike(new: Tracked | None, drawn: Tracked | None) -> bool:
    """While every gaze rests, the scene is drawn only a few times a second."""
    if not (new and drawn and len(new.faces) == len(drawn.faces)):
        return False
    if not 0 < new.frame.position_s - drawn.frame.position_s < _RESTING_S:
        return False
    return all(
        a.status == b.status
        and (a.direction is None or b.direction is None or a.direction @ b.direction > _RESTING_COSINE)
        for a, b in zip(new.samples, drawn.samples, strict=True)
    )


def _bounds(points_px: np.ndarray) -> QRect:
    return QRectF(QPointF(*points_px.min(0)), QPointF(*points_px.max(0))).toAlignedRect().adjusted(-2, -2, 2, 2)
