"""The palette as it is drawn. The pointer finds its buttons by itself; a real mouse can click them too."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from gazeline.pointer.feedback import Feedback
from gazeline.pointer.palette import Action
from gazeline.ui import theme
from gazeline.ui.pointer.floating import Floating, write

_LABELS = {"left": "Click", "move": "Other\nside"}


class PaletteWindow(Floating):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(takes_clicks=True)
        self._feedback: Feedback | None = None

    def show_palette(self, feedback: Feedback) -> None:
        self._feedback, palette = feedback, feedback.palette
        self.place(palette.monitor, *palette.corner_px, palette.button_px, palette.button_px * len(palette.actions))
        self.appear()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._feedback and self.rect().contains(event.position().toPoint()):
            actions = self._feedback.palette.actions
            self.chosen.emit(actions[event.position().toPoint().y() * len(actions) // self.height()])

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (feedback := self._feedback):
            return
        height = self.height() / len(feedback.palette.actions)
        rim = height / 30
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), theme.RED if feedback.face_lost else theme.BACKGROUND)
            for row, action in enumerate(feedback.palette.actions):
                area = QRectF(0, row * height, self.width(), height).adjusted(rim, rim, -rim, -rim)
                lit = theme.AMBER if action == "resume" else theme.ACCENT if action == feedback.action else None
                painter.setPen(theme.LINE)
                painter.setBrush(lit or theme.RAISED)
                painter.drawRoundedRect(area, 3 * rim, 3 * rim)
                write(painter, area, _label(action, feedback), height / 4.5, theme.BACKGROUND if lit else theme.TEXT)


def _label(action: Action, feedback: Feedback) -> str:
    if action == "resume" and feedback.state == "scrolling":
        return "Done"
    return "Drop" if action == "drag" and feedback.dragging else _LABELS.get(action, action.capitalize())
