"""Choosing what to track: cameras and their modes, files, and the demo clip when there is nothing else."""

from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from gazeline.sources import CameraChoice, SourceSettings, SourceSpec, is_camera, list_cameras
from gazeline.sources.camera_file import read_camera
from gazeline.ui.actions import Choices, action, literal
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.host import Host
from gazeline.ui.player import Player

WATCH_MS = 2000

_SIZES_PX = ((640, 480), (848, 480), (1280, 720), (1920, 1080), (3840, 2160))
_MODES: dict[str, tuple[str, dict[Any, str]]] = {
    "size_px": ("&Size", {None: "Automatic"} | {size: f"{size[0]} × {size[1]}" for size in _SIZES_PX}),
    "rate_hz": ("Frame &rate", {None: "Automatic"} | {rate: f"{rate} a second" for rate in (15, 30, 60, 90)}),
    "exposure_ms": ("&Exposure", {None: "Automatic"} | {time: f"{time} ms" for time in (2, 4, 8, 16, 32)}),
    "rotation_deg": ("Ro&tation", {0: "None", 90: "90° clockwise", 180: "180°", 270: "90° anticlockwise"}),
}


class SourceMenu(QMenu):
    """Cameras are remembered by name, each with its own mode, since their numbers change as they are plugged in."""

    recording_chosen = Signal(Path)
    """A gaze CSV, which is replayed and not tracked."""

    def __init__(self, host: Host, player: Player, parent: QWidget) -> None:
        super().__init__("&Source", parent)
        self.settings = SourceSettings()
        self.camera: CameraChoice | None = None
        self.name = ""
        self._host, self._player = host, player
        self._waiting_with: SourceSettings | None = None
        self.open_action = action(self, "&Open video, picture or recording…", self._ask_for_file, ["Ctrl+O"], "open")
        self._others = [
            self.open_action,
            action(self, "Open &folder of pictures…", self._ask_for_folder, ["Ctrl+Shift+O"]),
            action(self, "&Demo clip", lambda: self.open(DEMO_CLIP)),
        ]
        self._modes = {
            field: Choices(title, choices, partial(self._setting, field), partial(self._change, field))
            for field, (title, choices) in _MODES.items()
        }
        self._lens = Choices(
            "&Lens",
            {False: "Automatic: as measured, or a typical webcam's", True: "From a camera file…"},
            lambda: self.settings.camera_file is not None,
            self._choose_lens,
        )
        self._cameras = self.addSeparator()
        self.addActions(self._others)
        self.addSeparator()
        for menu in *self._modes.values(), self._lens:
            self.addMenu(menu)
        self.aboutToShow.connect(self._list_cameras)
        self.watch = QTimer(self, interval=WATCH_MS)
        self.watch.timeout.connect(self._look_for_camera)
        self.watch.start()

    def open(self, spec: SourceSpec | None, given: SourceSettings | None = None) -> None:
        """None opens the last camera, else the first, else the demo. What is `given` overrides what is remembered."""
        if isinstance(spec, Path) and spec.suffix.lower() == ".csv":
            self.recording_chosen.emit(spec)
            return
        given = given or SourceSettings()
        cameras = self._available() if spec is None or is_camera(spec) else []
        if spec is None and cameras:
            last = self._host.recall("camera/spec", ""), self._host.recall("camera/name", "")
            spec = max(cameras, key=lambda camera: (camera.name == last[1], CameraChoice(*last) == camera)).spec
        self._waiting_with = given if spec is None else None
        self.camera = next((camera for camera in cameras if camera.spec == str(spec)), None)
        if spec is None or spec == DEMO_CLIP:
            self.name, self.settings = "Demo clip", SourceSettings()
        elif self.camera:
            self.name, self.settings = self.camera.name, _overridden(self._recall_mode(), given)
            self._host.settings.setValue("camera/spec", self.camera.spec)
            self._host.settings.setValue("camera/name", self.camera.name)
        else:
            self.name, self.settings = f"Camera {spec}" if is_camera(spec) else Path(str(spec)).absolute().name, given
        self._player.open(DEMO_CLIP if spec is None else spec, self.settings)

    def use_automatic_lens(self) -> None:
        """This opens the source again, and so takes up a lens that has just been measured or forgotten."""
        self._change("camera_file", None)

    @property
    def waiting_for_camera(self) -> bool:
        return self._waiting_with is not None

    def lock(self, locked: bool) -> None:
        for entry in *self._others, self._lens.menuAction():
            entry.setEnabled(not locked)

    def _available(self) -> list[CameraChoice]:
        with self._host.reporting():
            return list_cameras()
        return []

    def _look_for_camera(self) -> None:
        if self.waiting_for_camera and not self._host.recording and self._available():
            self.open(None, self._waiting_with)
        elif self.camera and self._player.status.state == "lost" and self.camera not in (cameras := self._available()):
            # A camera that is plugged in again may come back under another number.
            for camera in [camera for camera in cameras if camera.name == self.name][:1]:
                self.open(camera.spec, self.settings)

    def _list_cameras(self) -> None:
        for stale in self.actions()[: self.actions().index(self._cameras)]:
            self.removeAction(stale)
            stale.deleteLater()
        cameras = self._available()
        for camera in cameras:
            entry = action(self, literal(camera.name), partial(self.open, camera.spec))
            entry.setCheckable(True)
            entry.setChecked(camera == self.camera)
            entry.setEnabled(not self._host.recording)
            self.insertAction(self._cameras, entry)
        if not cameras:
            self.insertAction(self._cameras, entry := action(self, "No camera found"))
            entry.setEnabled(False)
        for field, menu in self._modes.items():
            menu.setEnabled(not self._host.recording and (field == "rotation_deg" or is_camera(self._player.spec)))

    def _setting(self, field: str) -> object:
        return getattr(self.settings, field)

    def _change(self, field: str, value: Any) -> None:
        self.settings = replace(self.settings, **{field: value})
        if self.camera:
            self._host.settings.setValue(self._key(field), str(value or ""))
        self._player.open(self._player.spec, self.settings)

    def _key(self, field: str) -> str:
        return f"modes/{quote(self.camera.name if self.camera else '', safe=' ')}/{field}"

    def _recall_mode(self) -> SourceSettings:
        mode = {
            field: value
            for field, (_, choices) in _MODES.items()
            for value in choices
            if str(value) == self._host.recall(self._key(field), "")
        }
        camera_file = Path(self._host.recall(self._key("camera_file"), ""))
        return SourceSettings(camera_file=camera_file if camera_file.is_file() else None, **mode)

    def _choose_lens(self, from_file: bool) -> None:
        if not from_file:
            self.use_automatic_lens()
        elif name := QFileDialog.getOpenFileName(self.parentWidget(), "Camera file")[0]:
            with self._host.reporting():
                read_camera(Path(name))
                self._change("camera_file", Path(name))

    def _ask_for_file(self) -> None:
        folder = self._host.recall("open_folder", "")
        self._open_chosen(
            QFileDialog.getOpenFileName(self.parentWidget(), "Open a video, picture or recording", folder)[0]
        )

    def _ask_for_folder(self) -> None:
        folder = self._host.recall("open_folder", "")
        self._open_chosen(QFileDialog.getExistingDirectory(self.parentWidget(), "Open a folder of pictures", folder))

    def _open_chosen(self, name: str) -> None:
        if name:
            self._host.settings.setValue("open_folder", str(Path(name).parent))
            self.open(Path(name))


def _overridden(settings: SourceSettings, given: SourceSettings) -> SourceSettings:
    return replace(settings, **{field.name: value for field in fields(given) if (value := getattr(given, field.name))})
