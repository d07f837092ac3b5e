"""The screen that a participant sees."""

from collections.abc import Callable

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QImage, QKeyEvent, QPainter, QPaintEvent, QPen, QScreen

from gazeline.study.placement import Placement
from gazeline.ui import theme
from gazeline.ui.calibration import painting
from gazeline.ui.fullscreen import FullScreen
from gazeline.ui.host import Host
from gazeline.ui.pictures import to_qimage

CROSS_SHARE = 0.02
"""The length of a fixation cross's arm, as a share of the screen's height."""
_NEXT_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Right, Qt.Key.Key_PageDown)

Then = Callable[[], object] | None


class StimulusScreen(FullScreen):
    """Black, with a picture, a cross or a few words. Each `show_` calls its `then` once that has been painted."""

    next_asked = Signal()

    def __init__(self, host: Host, screen: QScreen) -> None:
        super().__init__(screen)
        self.setWindowTitle("Gazeline")
        self.setAccessibleName("Stimulus. Space goes on, Escape stops")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._host = host
        self._paint: Callable[[QPainter], None] = lambda painter: None
        self._then: Then = None
        self._painted = False

    def cover(self) -> None:
        self._host.set_stimulus(self, True)
        super().cover()

    def prepare(self, picture: np.ndarray, quickly: bool = False) -> QImage:
        """Shrunk to the screen, so that painting it takes little time and no detail turns to moiré."""
        height, width = picture.shape[:2]
        if (scale := Placement((width, height), self.size_px).scale) < 1:
            size_px = max(round(width * scale), 1), max(round(height * scale), 1)
            picture = cv2.resize(picture, size_px, interpolation=cv2.INTER_LINEAR if quickly else cv2.INTER_AREA)
        return to_qimage(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA))

    def show_picture(self, picture: QImage, then: Then = None) -> None:
        def paint(painter: QPainter) -> None:
            area = self.screen_area
            placement = Placement((picture.width(), picture.height()), (area.width(), area.height()))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(*placement.rectangle_px).translated(area.topLeft()), picture)

        self._show(paint, then)

    def show_cross(self, then: Then = None) -> None:
        def paint(painter: QPainter) -> None:
            centre, arm = self.screen_area.center(), CROSS_SHARE * self.screen_area.height()
            painter.setPen(QPen(theme.TEXT, arm / 5))
            for reach in QPointF(arm, 0), QPointF(0, arm):
                painter.drawLine(QLineF(centre - reach, centre + reach))

        self._show(paint, then)

    def show_words(self, words: str, hint: str = "", then: Then = None) -> None:
        def paint(painter: QPainter) -> None:
            painting.text(painter, self.rect().toRectF(), 0.48, words, self.height() // 26)
            painting.text(painter, self.rect().toRectF(), 0.9, hint, self.height() // 42, theme.MUTED)

        self._show(paint, then, f"{words} {hint}")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            self._paint(painter)
        self._painted = True
        if self._then:
            QTimer.singleShot(0, self, self._report_painted)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _NEXT_KEYS:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.next_asked.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._then = None
        self._host.set_stimulus(self, False)
        super().closeEvent(event)

    def _show(self, paint: Callable[[QPainter], None], then: Then, words: str = "") -> None:
        self._paint, self._then, self._painted = paint, then, False
        self.setAccessibleDescription(words)
        # On a window that is up, this paints and hands the pixels to the system before it returns.
        self.repaint()
        self._report_painted()

    def _report_painted(self) -> None:
        if self._painted and (then := self._then):
            self._then = None
            then()
