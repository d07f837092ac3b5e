"""The camera's picture as a mirror shows it, with an outline to sit in."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from gazeline.tracker import Tracked
from gazeline.ui import theme
from gazeline.ui.calibration.painting import disc, faded, stroke
from gazeline.ui.pictures import to_qimage

HEAD_MM = (175, 235)
USUAL_DISTANCE_MM = 600
_MOST_HEIGHT = 0.72
"""Of the picture, for the head's outline: through a long lens it would not fit."""


def paint_seat(painter: QPainter, room: QRectF, tracked: Tracked, good: bool) -> None:
    picture, camera = to_qimage(tracked.frame.image), tracked.frame.camera
    box = QRectF(QPointF(), picture.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(QPointF())
    zoom = box.width() / picture.width()
    per_mm = min(zoom * camera.matrix[1, 1] / USUAL_DISTANCE_MM, _MOST_HEIGHT * box.height() / HEAD_MM[1])
    frame, outline, colour = QPainterPath(), _head_and_shoulders(per_mm), theme.ACCENT if good else theme.AMBER
    frame.addRoundedRect(box, 14, 14)
    painter.save()
    painter.translate(room.center())
    painter.scale(-1, 1)
    painter.setClipPath(frame)
    painter.drawImage(box, picture)
    painter.fillPath(frame.subtracted(outline), faded(theme.BACKGROUND, 0.55))
    stroke(painter, colour, 4, Qt.PenStyle.SolidLine if good else Qt.PenStyle.DashLine)
    painter.drawPath(outline)
    for face in tracked.faces[:1]:
        for x_px, y_px in camera.project(face.observation.eyes_mm).tolist():
            disc(painter, box.topLeft() + QPointF(x_px, y_px) * zoom, 3, colour, 0.9)
    painter.setClipping(False)
    stroke(painter, theme.LINE, 2)
    painter.drawPath(frame)
    painter.restore()


def _head_and_shoulders(per_mm: float) -> QPainterPath:
    """With the eyes at the origin."""

    def at(x_mm: float, y_mm: float) -> QPointF:
        return QPointF(x_mm, y_mm) * per_mm

    head, body = QPainterPath(), QPainterPath(at(-260, 2000))
    head.addEllipse(QPointF(), HEAD_MM[0] / 2 * per_mm, HEAD_MM[1] / 2 * per_mm)
    body.lineTo(at(-240, 270))
    body.cubicTo(at(-225, 160), at(-55, 190), at(-55, 120))
    for x_mm, y_mm in ((-55, 0), (55, 0), (55, 120)):
        body.lineTo(at(x_mm, y_mm))
    body.cubicTo(at(55, 190), at(225, 160), at(240, 270))
    body.lineTo(at(260, 2000))
    return head.united(body)
