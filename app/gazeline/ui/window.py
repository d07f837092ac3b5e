"""The main window: it makes the parts and passes results and states between them."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QSplitter, QVBoxLayout, QWidget

from gazeline.errors import GazelineError
from gazeline.live.live import Live, Result
from gazeline.sources import is_camera
from gazeline.sources.source import IMAGE_SUFFIXES
from gazeline.storage.outputs import unused_path
from gazeline.tracker import Tracker
from gazeline.ui.actions import action, remember, switch
from gazeline.ui.bars import ToolBar, add_menus
from gazeline.ui.calibration.control import CalibrationControl
from gazeline.ui.camera.control import CameraControl
from gazeline.ui.host import Feature, Host
from gazeline.ui.panel import Panel
from gazeline.ui.player import Player
from gazeline.ui.plot import Plot
from gazeline.ui.pointer.control import PointerControl
from gazeline.ui.recorder import Recorder
from gazeline.ui.scene.widget import Scene
from gazeline.ui.source_menu import SourceMenu
from gazeline.ui.status_line import StatusLine
from gazeline.ui.streams.control import StreamsControl
from gazeline.ui.study.control import StudyControl
from gazeline.ui.tracking_menu import TrackingMenu
from gazeline.ui.transport import Transport
from gazeline.ui.view import View, sentence, show_text

if TYPE_CHECKING:
    from gazeline.ui.look import Look

FIRST_SIZE = QSize(1320, 720)
SMALLEST_SIZE = QSize(680, 340)
# The picture shows every frame. The rest changes less often, which spares the processor.
SCENE_S = 0.06
CROPS_S = 0.19
NUMBERS_MS = 250

_LOWEST_WITH_PANEL_PX = 470


class MainWindow(QMainWindow):
    def __init__(self, tracker: Tracker) -> None:
        super().__init__()
        self.host = host = Host(Live(None, tracker=tracker))
        self.player = Player(host)
        self.view, self.scene, self.plot = View(host), Scene(), Plot()
        self.panel, self.status_line = Panel(host, self.plot), StatusLine()
        self.transport = Transport(host, self.player)
        self.sources = SourceMenu(host, self.player, self)
        self.tracking = TrackingMenu(host, self)
        self.recorder = Recorder(host, self.player, self)
        self.calibration = CalibrationControl(host, self)
        self.setStatusBar(self.status_line)
        self.camera = CameraControl(host, self, self.sources)
        self.pointer = PointerControl(host, self)
        self.streams = StreamsControl(host, self)
        self.study = StudyControl(host, self)
        self.features: list[Feature] = [self.camera, self.calibration, self.study, self.pointer, self.streams]
        self.look: Look | None = None
        self.look_action = action(self, "Heat map of a &picture…", self._ask_for_picture, ["L"])
        self.snapshot = action(self, "Save a &snapshot", self._save_snapshot, ["Ctrl+S"], "snapshot")
        self.full_screen = switch(self, "&Full screen", ["F", "F11"], "full screen")
        self.scene_switch = remember(host, "view/scene", switch(self, "3D s&cene", ["S"], "scene"), True)
        self.panel_switch = remember(host, "view/panel", switch(self, "&Readings and plot", ["I"]), True)
        self.tool_bar = ToolBar(self)
        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._scene_due_s = self._crops_due_s = 0.0
        self._timer = QTimer(self, interval=NUMBERS_MS)
        self._lay_out()
        self._connect()

    def look_at(self, picture: Path) -> None:
        from gazeline.ui.look import Look

        with self.host.reporting():
            self.look = Look(self.host, self.recorder, self.calibration.screen() or self.screen(), picture)
            self.look.cover()

    def refresh(self) -> None:
        """Bring the parts that change less often up to the picture."""
        if self.isVisible() and not self.isMinimized():
            self._show_scene()
            self._show_crops()
            self._show_numbers()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dropped_path(event.mimeData()) is not None and not self.host.recording)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_path(event.mimeData()):
            self.sources.open(path)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self.full_screen.setChecked(self.isFullScreen())
            self._show_parts()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_parts()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_parts()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.sources.watch.stop()
        if self.look:
            self.look.close()
        for feature in self.features:
            feature.close()
        self.recorder.stop()
        self.player.stop()
        if not self.isFullScreen():
            self.host.settings.setValue("geometry", self.saveGeometry())
            self.host.settings.setValue("view/split", self._splitter.saveState())
        self.host.settings.sync()

    def _lay_out(self) -> None:
        self.setWindowTitle("Gazeline")
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        add_menus(self)
        self.setCentralWidget(central := QWidget())
        column = QVBoxLayout(central)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in self.tool_bar, self._splitter, self.transport, self.panel:
            column.addWidget(part, int(part is self._splitter))
        # The panel yields in a low window, so it must not hold the window open.
        self.setMinimumSize(SMALLEST_SIZE)
        self._splitter.addWidget(self.view)
        self._splitter.addWidget(self.scene)
        self._splitter.setSizes([5600, 4400])
        if isinstance(split := self.host.settings.value("view/split"), QByteArray):
            self._splitter.restoreState(split)
        self.view.setFocus()
        self.resize(self.screen().availableSize().boundedTo(FIRST_SIZE))
        if isinstance(geometry := self.host.settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def _connect(self) -> None:
        self.player.result.connect(self._show_result)
        self.player.changed.connect(self._show_status)
        self.view.painted.connect(self.status_line.count_frame)
        self.view.double_clicked.connect(self.full_screen.trigger)
        self.view.mirror.toggled.connect(self.refresh)
        self.scene_switch.toggled.connect(self._show_parts)
        self.panel_switch.toggled.connect(self._show_parts)
        self.full_screen.triggered.connect(lambda on: self._set_full_screen(on))
        QShortcut(Qt.Key.Key_Escape, self, lambda: self._set_full_screen(False))
        self.tracking.changed.connect(self.player.track_again)
        self.calibration.profile_changed.connect(self.player.track_again)
        self.calibration.player_wanted.connect(lambda: self.sources.open(None))
        self.recorder.started.connect(self._lock_while_recording)
        self.recorder.stopped.connect(self._lock_while_recording)
        self._timer.timeout.connect(self._show_numbers)
        self._timer.start()

    def _in_sight(self) -> bool:
        """Not hidden, minimised or, where the system tells, covered."""
        return self.isVisible() and not self.isMinimized() and self.windowHandle().isExposed()

    def _show_parts(self) -> None:
        framed = not self.isFullScreen()
        for part in self.menuBar(), self.tool_bar, self.transport, self.status_line:
            part.setVisible(framed)
        self.scene.setVisible(self.scene_switch.isChecked())
        self.panel.setVisible(framed and self.panel_switch.isChecked() and self.height() >= _LOWEST_WITH_PANEL_PX)
        QTimer.singleShot(0, self, self.refresh)

    def _show_result(self, result: Result) -> None:
        self.view.show_result(result.drawn, result.captured_s)
        self.plot.add(result.drawn.samples[0])
        if not self.player.playing or result.drawn.frame.time_s is None:
            self.refresh()
        elif result.captured_s >= self._scene_due_s and self._in_sight():
            self._scene_due_s = result.captured_s + SCENE_S
            self._show_scene()
            if result.captured_s >= self._crops_due_s:
                self._crops_due_s = result.captured_s + CROPS_S
                self._show_crops()

    def _show_scene(self) -> None:
        self.plot.catch_up()
        if self.scene.isVisible():
            self.scene.show_result(self.view.tracked)

    def _show_crops(self) -> None:
        self.panel.show_crops(self.view.tracked, self.view.mirror.isChecked())

    def _show_numbers(self) -> None:
        if not self._in_sight():
            return
        self.panel.show_numbers(self.view.tracked)
        self.status_line.refresh(self.view.tracked, self.host.tracker, self.recorder.stream.isChecked())
        self.transport.refresh()
        show_text(self.view.recording_sign, self.recorder.sign())

    def _show_status(self) -> None:
        name, status = self.sources.name, self.player.status
        notices = {
            "opening": (f"Opening {name}…", ""),
            "lost": ("Waiting for the camera", f"{sentence(status.message)}.\nGazeline keeps trying."),
            "failed": (f"Cannot play {name}", f"{sentence(status.message)}.\nOpen another file or choose a camera."),
        }
        self.view.show_notice(*notices.get(status.state, ("", "")))
        if not self.player.source:
            self.plot.clear()
        self.refresh()
        demo = "DEMO  ·  a rendered face" + "  ·  no camera found" * self.sources.waiting_for_camera
        show_text(self.view.demo_sign, demo if self.player.demo else "")
        self.tool_bar.show_source(name, is_camera(self.player.spec))
        # Qt would take [*] for its mark of unsaved changes.
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')} – Gazeline")

    def _lock_while_recording(self) -> None:
        """A recording has one source, one model and one profile, as its sidecar says."""
        free = not self.host.recording
        self.sources.lock(not free)
        self.calibration.lock(not free)
        for control in *self.tracking.actions(), self.look_action:
            control.setEnabled(free)
        self.transport.refresh()
        self._show_numbers()

    def _set_full_screen(self, on: bool) -> None:
        state, full = self.windowState(), Qt.WindowState.WindowFullScreen
        self.setWindowState(state | full if on else state & ~full)

    def _save_snapshot(self) -> None:
        with self.host.reporting():
            if not self.view.tracked:
                raise GazelineError("there is no picture to save")
            path = unused_path(self.recorder.folder() / f"snapshot-{datetime.now():%Y-%m-%d-%H%M%S}.png")
            if not self.view.snapshot().save(str(path)):
                raise GazelineError(f"cannot write {path}")
            self.host.said.emit(f"Saved {path}")

    def _ask_for_picture(self) -> None:
        if self.calibration.screen() is None:
            self.host.said.emit("Calibrate first (C): a heat map needs to know where the screen is")
            return
        kinds = f"Pictures ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in IMAGE_SUFFIXES)})"
        if name := QFileDialog.getOpenFileName(self, "A picture to look at", filter=kinds)[0]:
            self.look_at(Path(name))


def _dropped_path(dropped: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()), None)
