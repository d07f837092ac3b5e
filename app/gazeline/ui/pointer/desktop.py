"""Everything that the pointer shows on the desktop."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication

from gazeline.pointer.feedback import Feedback
from gazeline.pointer.standby import SCROLL_BAND
from gazeline.ui import theme
from gazeline.ui.pointer.countdown import Countdown
from gazeline.ui.pointer.floating import Floating, write
from gazeline.ui.pointer.magnifier import MagnifierWindow
from gazeline.ui.pointer.palette import PaletteWindow

SILENCE_MS = 3000


class ScrollSign(Floating):
    def __init__(self, text: str, height_share: float) -> None:
        super().__init__()
        self._text, self._height_share = text, height_share

    def show_sign(self, feedback: Feedback) -> None:
        monitor, unit_px = feedback.palette.monitor, feedback.palette.button_px
        x_px, y_px = monitor.size_px[0] / 2, monitor.size_px[1] * self._height_share
        self.place(monitor, x_px - unit_px, y_px - unit_px / 4, 2 * unit_px, unit_px / 2)
        self.appear()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.ACCENT)
            write(painter, self.rect().toRectF(), self._text, self.height() / 2.2, theme.BACKGROUND)


class Desktop(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.palette, self.countdown, self.magnifier = PaletteWindow(), Countdown(), MagnifierWindow()
        self.signs = ScrollSign("Scroll up", SCROLL_BAND / 3), ScrollSign("Scroll down", 1 - SCROLL_BAND / 3)
        self.shown: Feedback | None = None
        # When the camera falls silent, no magnifier may stay over the screen.
        self._silence = QTimer(self, interval=SILENCE_MS, singleShot=True)
        self._silence.timeout.connect(self._show_silence)

    def show(self, feedback: Feedback | None) -> None:
        before, self.shown = self.shown, feedback
        if feedback is None:
            self._silence.stop()
            self.magnifier.show_magnifier(None)
            for window in self.palette, self.countdown, *self.signs:
                window.hide()
            return
        self._silence.start()
        if feedback.ring is None:
            self.countdown.hide()
        if before is None or replace(before, ring=feedback.ring) != feedback:
            self._show_state(feedback, before)
        if feedback.ring and feedback != before:
            if not (self.countdown.isVisible() or feedback.magnifier):
                self.palette.raise_()  # It takes the clicks in its place, so no menu or keyboard may seem to.
            self.countdown.show_ring(feedback.palette.monitor, feedback.ring)

    def close(self) -> None:
        self.show(None)
        for window in self.palette, self.countdown, self.magnifier, *self.signs:
            window.deleteLater()

    def _show_state(self, feedback: Feedback, before: Feedback | None) -> None:
        self.palette.show_palette(feedback)
        if feedback.magnifier != (before and before.magnifier):
            self.magnifier.show_magnifier(feedback.magnifier)
        for sign in self.signs:
            sign.show_sign(feedback) if feedback.state == "scrolling" else sign.hide()
        if feedback.closure and feedback.closure != (before and before.closure):
            QApplication.beep()  # Shut eyes cannot see a countdown.

    def _show_silence(self) -> None:
        if self.shown:
            self.show(replace(self.shown, ring=None, magnifier=None, face_lost=True, dragging=False))
