"""The Camera menu."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QMenu, QWidget

from gazeline.sources import Source
from gazeline.sources.lens import lens_file
from gazeline.ui.actions import action
from gazeline.ui.host import Host
from gazeline.ui.source_menu import SourceMenu

if TYPE_CHECKING:
    from gazeline.lens.fit import LensFit


class CameraControl:
    def __init__(self, host: Host, window: QWidget, sources: SourceMenu) -> None:
        self.menu = QMenu("Ca&mera", window)
        self.dialog: QDialog | None = None
        self._host, self._window, self._sources = host, window, sources
        self._check = action(self.menu, "&Check the camera…", self._show_checkup)
        self._measure = action(self.menu, "&Measure the lens…", self._show_survey)
        self._forget = action(self.menu, "&Forget the measured lens", self._forget_lens)
        self.menu.addActions([self._check, self._measure, self._forget])
        self.menu.aboutToShow.connect(self._enable)
        host.source_changed.connect(self.close)

    def close(self) -> None:
        if dialog := self.dialog:
            self.dialog = None
            dialog.reject()
            dialog.deleteLater()

    def _webcam(self) -> Source | None:
        """A RealSense knows its own lens."""
        source, camera = self._host.live.source, self._sources.camera
        return source if camera and camera.spec.isdecimal() else None

    def _enable(self) -> None:
        webcam = None if self._host.recording else self._webcam()
        self._measure.setEnabled(bool(webcam))
        self._forget.setEnabled(bool(webcam and lens_file(webcam.name).is_file()))

    def _show(self, dialog: QDialog) -> None:
        self.close()
        self.dialog = dialog
        dialog.open()

    def _show_checkup(self) -> None:
        from gazeline.ui.camera.checkup_dialog import CheckupDialog

        self._show(CheckupDialog(self._host, self._window))

    def _show_survey(self) -> None:
        from gazeline.ui.camera.lens_dialog import LensDialog

        if webcam := self._webcam():
            dialog = LensDialog(self._host, self._window)
            dialog.measured.connect(lambda fit: self._keep_lens(webcam.name, fit))
            self._show(dialog)

    def _keep_lens(self, name: str, fit: LensFit) -> None:
        from gazeline.lens.saving import AFTERWARDS, keep_lens

        with self._host.reporting():
            keep_lens(name, fit, self._sources.settings.rotation_deg)
            self._sources.use_automatic_lens()
            self._host.said.emit(f"{fit}. {AFTERWARDS}")

    def _forget_lens(self) -> None:
        from gazeline.lens.saving import forget_lens

        if webcam := self._webcam():
            with self._host.reporting():
                forget_lens(webcam.name)
                self._sources.use_automatic_lens()
