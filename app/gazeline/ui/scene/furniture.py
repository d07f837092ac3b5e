"""What stands still in the scene: the floor, the camera and the screen."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from gazeline.geometry.screen import Screen
from gazeline.shapes import DARK, Polygon, Solid, circle
from gazeline.ui import theme
from gazeline.ui.painting import paint_shapes, to_qpolygon
from gazeline.ui.scene.viewpoint import Viewpoint

GRID_MM = 100

_CASE, _GLASS, _LENS = (112, 124, 146), (17, 22, 30), (116, 167, 255)
_BODY = Solid.box((-42, -14, -26), (42, 14, -6))
_BARREL = Solid.tapered((-6, 15), (6, 13), sides=16)
_BEZEL_MM, _STAND_MM = 7.0, 70.0
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def corners_mm(screen: Screen) -> np.ndarray:
    """Clockwise from the top left, as the user sees it."""
    return screen.to_camera_mm(_CORNERS * screen.size_px)


def floor_mm(screen: Screen | None) -> float:
    """How far below the camera the grid lies. It is only there for the eye: nothing measures the desk."""
    return max(220.0, float(corners_mm(screen)[:, 1].max()) + _STAND_MM if screen else 0)


def paint_floor(painter: QPainter, viewpoint: Viewpoint, height_mm: float) -> None:
    """Squares that fade with their distance from the middle."""
    reach_mm = 1.35 * viewpoint.framing.radius_mm
    step_mm = GRID_MM * max(1, round(reach_mm / 550))
    middle_mm = np.array([viewpoint.framing.centre_mm[0], height_mm, viewpoint.framing.centre_mm[2]])
    steps = np.arange(-int(reach_mm / step_mm) - 1, reach_mm / step_mm + 1)
    nodes = np.stack(np.meshgrid(steps, [0], steps), -1).reshape(-1, 3) * step_mm
    nodes += np.round(middle_mm / step_mm) * (step_mm, 0, step_mm) + (0, height_mm, 0)
    lines_mm = np.vstack([np.stack([nodes, nodes + way], 1) for way in ((step_mm, 0, 0), (0, 0, step_mm))])
    levels = np.ceil(6 * (1 - np.linalg.norm(lines_mm.mean(1) - middle_mm, axis=1) / reach_mm))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for level in range(1, 7):
        painter.setPen(QPen(QColor(144, 155, 173, 16 * level), 1))
        ends_px = viewpoint.project(lines_mm[levels == level].reshape(-1, 3)).reshape(-1, 4)
        painter.drawLines([QLineF(*line) for line in ends_px.tolist()])


def paint_camera(painter: QPainter, viewpoint: Viewpoint) -> None:
    # From afar a camera of true size would be a speck.
    placed = viewpoint.place(np.zeros(3), scale=max(1, viewpoint.framing.radius_mm / 380))
    body, barrel = _BODY.facets(placed, _CASE), _BARREL.facets(placed, _CASE)
    glass = [Polygon(placed.project(circle(6, radius_mm)), colour) for radius_mm, colour in ((11, DARK), (6, _LENS))]
    front_mm = placed.viewer_mm[2]
    paint_shapes(painter, barrel + body if front_mm < -6 else body + barrel + glass * int(front_mm > 6))
    _write(painter, placed.project(np.array([[0, -16, -10]]))[0] - (0, 16), "Camera")


def paint_screen(painter: QPainter, viewpoint: Viewpoint, screen: Screen, heat: QImage | None) -> None:
    """From behind it is glass, so that it hides nobody."""
    placed, (x_mm, y_mm) = viewpoint.place(screen.centre_mm, screen.axes), screen.size_mm / 2 + _BEZEL_MM
    in_front = placed.viewer_mm[2] > 0
    case = Solid.box((-x_mm, -y_mm, -12), (x_mm, y_mm, 0)).facets(placed, _CASE, 1 if in_front else 0.2)
    post = Solid.box((-25, y_mm, -22), (25, y_mm + _STAND_MM - 14, -10)).facets(placed, _CASE)
    foot = Solid.box((-75, y_mm + _STAND_MM - 14, -65), (75, y_mm + _STAND_MM - _BEZEL_MM, 45)).facets(placed, _CASE)
    corners_px = viewpoint.project(corners_mm(screen))
    paint_shapes(painter, [*foot, *post, *case, Polygon(corners_px, _GLASS, 1 if in_front else 0.3)])
    if heat:
        picture, onto = to_qpolygon(_CORNERS * (heat.width(), heat.height())), QTransform()
        if QTransform.quadToQuad(picture, to_qpolygon(corners_px), onto):
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(onto, True)
            painter.drawImage(0, 0, heat)
            painter.restore()


def _write(painter: QPainter, centre_px: np.ndarray, text: str) -> None:
    centre = QPointF(*centre_px)
    painter.setPen(theme.MUTED)
    painter.drawText(QRectF(centre, centre), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
