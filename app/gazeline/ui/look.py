"""Show a picture full screen, record, then show where the gaze went."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QImage, QKeyEvent, QScreen
from PySide6.QtWidgets import QGridLayout

from gazeline.procedures.runs import GUEST
from gazeline.sources.images import read_image
from gazeline.storage.atomic import write_together
from gazeline.storage.outputs import guarded_folder
from gazeline.ui.actions import label
from gazeline.ui.host import Host
from gazeline.ui.recorder import Recorder
from gazeline.ui.study.screen import StimulusScreen
from gazeline.ui.view import show_text

NOT_SAVED = "Nothing of a guest's is saved"
_NAMES = ("Heat map", "Scan path")


class Look(StimulusScreen):
    """Recording starts with the first paint, so that no sample is older than the picture.

    A guest's recording lies in a private temporary folder, until it has been analysed.
    """

    def __init__(self, host: Host, recorder: Recorder, screen: QScreen, path: Path) -> None:
        self._picture = read_image(path)
        super().__init__(host, screen)
        self.results: list[QImage] = []
        self._recorder, self._path = recorder, path
        self._headline, self._number, self._listening = "", 0, False
        guest = (profile := host.tracker.profile) and profile.name == GUEST and not profile.path
        self._scratch = TemporaryDirectory(prefix="gazeline-") if guest else None
        self.sign = label(f"●  {NOT_SAVED if guest else 'REC'}  ·  Space ends", "recording")
        self.caption = label(role="hint")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        grid = QGridLayout(self)
        grid.addWidget(self.sign, 0, 0, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        grid.addWidget(self.caption, 0, 0, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        self.caption.hide()
        self.next_asked.connect(self._go_on)
        self.show_picture(self.prepare(self._picture), self._start)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():
            return
        if event.key() in (Qt.Key.Key_R, Qt.Key.Key_Left):
            self._go_on()
        elif Qt.Key.Key_1 <= event.key() <= Qt.Key.Key_9:
            self._host.live.mark(chr(event.key()))
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._listening:
            self._stop_listening()
            self._recorder.stop()
        self._forget_guest()
        super().closeEvent(event)

    def _go_on(self) -> None:
        self._show_result(1 - self._number) if self.results else self._recorder.stop()

    def _start(self) -> None:
        self._recorder.start(Path(self._scratch.name) if self._scratch else None)
        if not self._recorder.recording:
            self.close()
            return
        self._host.live.mark(self._path.name)
        self._recorder.stopped.connect(self._analyse)
        self._listening = True

    def _stop_listening(self) -> None:
        self._recorder.stopped.disconnect(self._analyse)
        self._listening = False

    def _forget_guest(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def _analyse(self, csv: Path) -> None:
        from gazeline.study.analysis import analyse

        self._stop_listening()
        self.sign.hide()
        self.unsetCursor()
        with self._host.reporting():
            report = analyse(csv, csv.with_suffix(""), self._picture)
            self.results = [self.prepare(read_image(path)) for path in (report.heatmap, report.scanpath)]
            self._headline = f"{report.headline}\n{NOT_SAVED if self._scratch else f'Saved in {report.folder}'}"
            self._show_result(0)
            with guarded_folder(report.folder):  # Replay finds the picture there.
                write_together(report.folder, {f"stimuli/{self._path.name}": self._path.read_bytes()})
        self._forget_guest()
        if not self.results:
            self.close()

    def _show_result(self, number: int) -> None:
        self._number = number
        keys = f"Space shows the {_NAMES[1 - number].lower()}, Escape closes"
        show_text(self.caption, f"{_NAMES[number]}  ·  {keys}\n{self._headline}")
        self.show_picture(self.results[number])
