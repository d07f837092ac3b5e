"""`gazeline info --check` in the window, on the source that is playing."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QProgressBar, QVBoxLayout, QWidget

from gazeline.checkup import INSTRUCTION, Checkup, as_text, device_line, versions
from gazeline.live.playback import Status
from gazeline.tracker import Tracked
from gazeline.ui.actions import label
from gazeline.ui.host import Host


class CheckupDialog(QDialog):
    _status_came = Signal(Status)

    def __init__(self, host: Host, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Check the camera")
        self._host = host
        self._checkup: Checkup | None = None
        self._finished = False
        self.heading, self._progress = label(INSTRUCTION), QProgressBar(textVisible=False)
        self.heading.setWordWrap(True)
        self.report = QPlainTextEdit(readOnly=True)
        self.report.setAccessibleName("Report")
        self.report.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.copy = buttons.addButton("C&opy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.setEnabled(False)
        self.copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.report.toPlainText()))
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        for part in self.heading, self._progress, self.report, buttons:
            layout.addWidget(part)
        self.resize((self.screen().availableSize() * 0.92).boundedTo(QSize(860, 480)))
        self._status_came.connect(self._take_status)
        self._stop_listening = host.live.subscribe(on_status=self._status_came.emit)
        host.tracked.connect(self._take)
        host.live.pause(False)
        self._take_status(host.live.status)

    def done(self, result: int) -> None:
        self._stop()
        super().done(result)

    def _take(self, tracked: Tracked) -> None:
        if not self._finished and (source := self._host.live.source):
            self._checkup = self._checkup or Checkup(source)
            self._checkup.add(tracked)
            self._progress.setValue(min(round(100 * self._checkup.progress), 100))
            if self._checkup.done:
                self._finish(self._checkup.report(self._host.tracker.model))

    def _take_status(self, status: Status) -> None:
        model, newest = self._host.tracker.model, self._host.live.newest
        if status.message:
            self._finish({"Device": [device_line(model)], "Failure": [status.message]})
        elif status.state == "ended" and newest:
            self._take(newest.tracked)
            if self._checkup:
                self._finish(self._checkup.report(model))

    def _finish(self, sections: dict[str, list[str]]) -> None:
        if not self._finished:
            self._stop()
            self.heading.setText("The report holds no picture, so it can be pasted into a bug report.")
            self._progress.hide()
            self.report.setPlainText(as_text(sections | versions()))
            self.copy.setEnabled(True)

    def _stop(self) -> None:
        self._finished = True
        self._stop_listening()
