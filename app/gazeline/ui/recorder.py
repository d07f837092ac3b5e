"""Recording, markers and Lab Streaming Layer, as the window offers them."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from gazeline.errors import GazelineError
from gazeline.streams.lsl import GazeOutlet, MarkerInlet
from gazeline.ui import theme
from gazeline.ui.actions import action, clock, switch
from gazeline.ui.host import Host
from gazeline.ui.icons import icon
from gazeline.ui.player import Player

if TYPE_CHECKING:
    from gazeline.recording.recording import Recording


class Recorder(QMenu):
    started = Signal()
    stopped = Signal(Path)

    _sink_failed = Signal(object, str)

    def __init__(self, host: Host, player: Player, parent: QWidget) -> None:
        super().__init__("&Record", parent)
        self.recording: Recording | None = None
        self._host, self._player = host, player
        self._outlet: GazeOutlet | None = None

        self.record = action(self, "&Record", lambda: self.stop() if self.recording else self.start(), ["R"], "record")
        self.record.setAutoRepeat(False)
        self.marks = [action(self, f"Marker {key}", partial(host.live.mark, key), [key]) for key in "123456789"]
        # These three are never remembered: no picture is stored and no network opened unless asked for this time.
        self.video = switch(self, "Save the camera's &video too")
        self.take_markers = switch(self, "&Take markers from LSL")
        self.stream = switch(self, "&Stream gaze to LSL")
        self.stream.toggled.connect(self._switch_stream)
        self.addAction(self.record)
        self.addMenu("&Mark").addActions(self.marks)
        self.addSeparator()
        self.addActions([self.video, self.take_markers, self.stream])
        self.addSeparator()
        self.addAction(action(self, "&Choose folder…", self._ask_for_folder))
        self.addAction(action(self, "&Open folder", self._show_folder))

        self._sink_failed.connect(self._give_up, Qt.ConnectionType.QueuedConnection)
        player.changed.connect(self._stop_with_file)
        self._show_state()

    def folder(self) -> Path:
        """Where recordings and snapshots go. It is made when first needed."""
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        folder = Path(self._host.recall("record/folder", str(Path(documents, "Gazeline"))))
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def sign(self) -> str:
        """What to show while recording."""
        if not self.recording:
            return ""
        count = self.recording.marker_count
        parts = [f"●  REC {clock(self.recording.duration_s)}"]
        parts += ["with video"] * self.video.isChecked() + [f"{count} marker{'s' * (count > 1)}"] * (count > 0)
        return "  ·  ".join(parts)

    def start(self) -> None:
        from gazeline.recording.recording import Recording

        source, newest = self._player.source, self._host.live.newest
        with self._host.reporting():
            if source is None or newest is None or newest.tracked.frame.time_s is None:
                raise GazelineError("recording needs a running camera or a video")
            inlet = MarkerInlet() if self.take_markers.isChecked() else None
            self.recording = Recording(self.folder(), self._host.tracker, source, self.video.isChecked(), inlet)
            self._host.live.add_sink(self.recording, partial(self._sink_failed.emit, self.recording))
            self._show_state()
            self.started.emit()
            self._player.play()

    def stop(self) -> None:
        if recording := self.recording:
            self.recording = None
            with self._host.reporting():
                self._host.live.remove_sink(recording)
                self._host.said.emit(f"Saved {recording.path}")
            self._show_state()
            self.stopped.emit(recording.path)

    def _show_state(self) -> None:
        self._host.recording = on = self.recording is not None
        self.record.setText("S&top" if on else "&Record")
        self.record.setIcon(icon("stop" if on else "record", theme.RED))
        for mark in self.marks:
            mark.setEnabled(on)
        for option in self.video, self.take_markers:
            option.setEnabled(not on)

    def _stop_with_file(self) -> None:
        # A camera that is lost may come back, and its recording goes on after the gap.
        if self._player.status.state in ("ended", "failed"):
            self.stop()

    def _give_up(self, sink: object) -> None:
        """Removing a failed sink tells the user why it failed."""
        if sink is self.recording:
            self.stop()
        elif sink is self._outlet:
            self.stream.setChecked(False)

    def _switch_stream(self, on: bool) -> None:
        outlet, self._outlet = self._outlet, None
        with self._host.reporting():
            if outlet:
                self._host.live.remove_sink(outlet)
            if on:
                self._outlet = GazeOutlet()
                self._host.live.add_sink(self._outlet, partial(self._sink_failed.emit, self._outlet))
        self.stream.setChecked(self._outlet is not None)

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self.parentWidget(), "Folder for recordings and snapshots"):
            self._host.settings.setValue("record/folder", folder)

    def _show_folder(self) -> None:
        with self._host.reporting():
            QDesktopServices.openUrl(QUrl.fromLocalFile(self.folder()))
