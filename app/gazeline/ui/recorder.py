"""Recording, the screen's video, markers and Lab Streaming Layer, as the window offers them."""

import os
import sys
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QGuiApplication, QScreen
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from gazeline.errors import GazelineError, describe, naming
from gazeline.streams.lsl import GazeOutlet, MarkerInlet
from gazeline.ui import theme
from gazeline.ui.actions import action, clock, switch
from gazeline.ui.calibration.monitors import screen_of
from gazeline.ui.host import Host
from gazeline.ui.icons import icon
from gazeline.ui.player import Player

if TYPE_CHECKING:
    from gazeline.recording.recording import Recording
    from gazeline.ui.desktop.capture import Capture


class Recorder(QMenu):
    started = Signal()
    stopped = Signal(Path)

    _sink_failed = Signal(object, str)

    def __init__(self, host: Host, player: Player, parent: QWidget) -> None:
        super().__init__("&Record", parent)
        self.recording: Recording | None = None
        self.capture: Capture | None = None
        self.failure = ""
        """Why the last recording was cut short, if it was."""
        self._host, self._player, self._window = host, player, parent
        self._kept = True
        self._outlet: GazeOutlet | None = None

        self.record = action(self, "&Record", lambda: self.stop() if self.recording else self.start(), ["R"], "record")
        self.record.setAutoRepeat(False)
        self.marks = [action(self, f"Marker {key}", partial(host.live.mark, key), [key]) for key in "123456789"]
        # These four are never remembered: no picture is stored and no network opened unless asked for this time.
        self.video = switch(self, "Save the camera's &video too")
        self.screen_video = switch(self, "Save a video of the scree&n too")
        self.take_markers = switch(self, "&Take markers from LSL")
        self.stream = switch(self, "&Stream gaze to LSL")
        self.stream.toggled.connect(self._switch_stream)
        self.addAction(self.record)
        self.addMenu("&Mark").addActions(self.marks)
        self.addSeparator()
        self.addActions([self.video, self.screen_video, self.take_markers, self.stream])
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
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        return folder

    def sign(self) -> str:
        """What to show while recording."""
        if not self.recording:
            return ""
        count = self.recording.marker_count
        parts = [f"●  REC {clock(self.recording.duration_s)}"]
        parts += ["with video"] * (self.video.isChecked() and self._kept) + ["with the screen"] * bool(self.capture)
        parts += [f"{count} marker{'s' * (count > 1)}"] * (count > 0)
        return "  ·  ".join(parts)

    def start(self, scratch: Path | None = None) -> None:
        """With all that the menu asks for; or the gaze alone, into a `scratch` folder that will not be kept."""
        kept = scratch is None
        with self._host.reporting():
            screen = self._screen_to_film() if kept and self.screen_video.isChecked() else None
            recording = self._open(scratch or self.folder(), kept, kept and self.take_markers.isChecked())
            if screen:
                from gazeline.ui.desktop.capture import Capture

                self.capture = Capture(self._host, recording, screen, self.stop)
            self._player.play()

    def record_study(self, csv: Path) -> Recording:
        """It takes no marker from LSL, which would end a showing, and leaves a paused file to the caller."""
        return self._open(csv, kept=True, lsl=False)

    def stop(self) -> None:
        if not (recording := self.recording):
            return
        capture, self.recording, self.capture = self.capture, None, None
        try:
            with closing(capture) if capture else nullcontext():
                self._host.live.remove_sink(recording)
        except (GazelineError, OSError) as error:
            self.failure = describe(error)
        if self.failure or self._kept:
            self._host.said.emit(self.failure or f"Saved {recording.path}")
        self._show_state()
        self.stopped.emit(recording.path)

    def _open(self, path: Path, kept: bool, lsl: bool) -> Recording:
        from gazeline.recording.recording import Recording

        source, newest = self._player.source, self._host.live.newest
        if source is None or newest is None or newest.tracked.frame.time_s is None:
            raise GazelineError("recording needs a running camera or a video")
        with naming(path):
            video, inlet = kept and self.video.isChecked(), MarkerInlet() if lsl else None
            self.recording = recording = Recording(path, self._host.tracker, source, video, inlet)
        self._kept, self.failure = kept, ""
        self._host.live.add_sink(recording, partial(self._sink_failed.emit, recording))
        self._show_state()
        self.started.emit()
        return recording

    def _screen_to_film(self) -> QScreen:
        """The calibrated one, or else the window's."""
        if not self._host.has_camera:
            raise GazelineError("recording the screen needs a live camera")
        # Through XWayland, other programs' windows come out black.
        on_x11 = QGuiApplication.platformName() == "xcb" and os.environ.get("XDG_SESSION_TYPE") != "wayland"
        if sys.platform not in ("win32", "darwin") and not on_x11:
            raise GazelineError("the screen cannot be recorded under Wayland; log in to an X11 session")
        return screen_of(self._host.tracker.profile) or self._window.screen()

    def _show_state(self) -> None:
        self._host.recording = on = self.recording is not None
        self.record.setText("S&top" if on else "&Record")
        self.record.setIcon(icon("stop" if on else "record", theme.RED))
        for mark in self.marks:
            mark.setEnabled(on)
        for option in self.video, self.screen_video, self.take_markers:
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
