"""Show a picture full screen, record, then show where the gaze went."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QImage, QKeyEvent, QPainter, QPaintEvent, QScreen
from PySide6.QtWidgets import QGridLayout

from gazeline.sources.images import read_image
from gazeline.ui.actions import label
from gazeline.ui.fullscreen import FullScreen
from gazeline.ui.host import Host
from gazeline.ui.pictures import fitted, to_qimage
from gazeline.ui.recorder import Recorder
from gazeline.ui.view import show_text

_NAMES = ("Heat map", "Scan path")
_NEXT_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_R, Qt.Key.Key_Left, Qt.Key.Key_Right)


class Look(FullScreen):
    """Recording starts with the first paint, so that no sample is older than the picture."""

    def __init__(self, host: Host, recorder: Recorder, screen: QScreen, path: Path) -> None:
        self._picture = read_image(path)
        super().__init__(screen)
        self.setWindowTitle("Gazeline")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.shown = to_qimage(self._picture)
        self.results: list[QImage] = []
        self._host, self._recorder, self._path = host, recorder, path
        self._headline = ""
        self._painted = self._listening = False
        self.sign, self.caption = label("●  REC  ·  Space ends", "recording"), label(role="hint")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        grid = QGridLayout(self)
        grid.addWidget(self.sign, 0, 0, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        grid.addWidget(self.caption, 0, 0, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        self.caption.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted(self.shown.size(), self.rect()), self.shown)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._start)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():
            return
        if event.key() in _NEXT_KEYS and self.results:
            self._show_result(int(self.shown is self.results[0]))
        elif event.key() in _NEXT_KEYS:
            self._recorder.stop()
        elif Qt.Key.Key_1 <= event.key() <= Qt.Key.Key_9:
            self._host.live.mark(chr(event.key()))
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._listening:
            self._stop_listening()
            self._recorder.stop()
        super().closeEvent(event)

    def _start(self) -> None:
        if self.isVisible():
            self._recorder.start()
        if not self._recorder.recording:
            self.close()
            return
        self._host.live.mark(self._path.name)
        self._recorder.stopped.connect(self._analyse)
        self._listening = True

    def _stop_listening(self) -> None:
        self._recorder.stopped.disconnect(self._analyse)
        self._listening = False

    def _analyse(self, csv: Path) -> None:
        from gazeline.study.analysis import analyse

        self._stop_listening()
        self.sign.hide()
        self.unsetCursor()
        with self._host.reporting():
            report = analyse(csv, csv.with_suffix(""), self._picture)
            self.results = [to_qimage(read_image(path)) for path in (report.heatmap, report.scanpath)]
            self._headline = f"{report.headline}\nSaved in {report.heatmap.parent}"
            self._show_result(0)
        if not self.results:
            self.close()

    def _show_result(self, number: int) -> None:
        self.shown = self.results[number]
        keys = f"Space shows the {_NAMES[1 - number].lower()}, Escape closes"
        show_text(self.caption, f"{_NAMES[number]}  ·  {keys}\n{self._headline}")
        self.update()
