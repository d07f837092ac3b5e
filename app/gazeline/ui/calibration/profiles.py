"""Which profile is in use, and the menu that changes it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QInputDialog, QMenu, QMessageBox, QWidget

from gazeline.calibration import store
from gazeline.calibration.correction import Correction, complaint
from gazeline.calibration.profile import Profile
from gazeline.tracker import Tracked
from gazeline.ui.actions import action, literal
from gazeline.ui.calibration.monitors import displays
from gazeline.ui.host import Host

_LAST = "calibration/profile"


class Profiles(QObject):
    changed = Signal(str)

    def __init__(self, host: Host, window: QWidget) -> None:
        super().__init__(window)
        self._host, self._window = host, window
        self._checked: Correction | None = None
        self.menu = QMenu("&Profile", window)
        self.menu.aboutToShow.connect(self._list)
        host.tracked.connect(self._check)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.screenAdded.connect(self._watch_screens)
        app.screenRemoved.connect(self._watch_screens)
        if self.current is None and (last := host.recall(_LAST, "")):
            # Not at once, as nobody would yet hear that it is damaged.
            QTimer.singleShot(0, self, partial(self.switch, Path(last)))
        self._watch_screens()

    @property
    def current(self) -> Profile | None:
        return self._host.tracker.profile

    def use(self, profile: Profile | None) -> None:
        self._host.tracker.displays = displays(profile) if profile else None
        self._host.tracker.profile = profile
        self.changed.emit(profile.name if profile else "")

    def switch(self, path: Path | None) -> None:
        with self._host.reporting():
            self.use(store.load_profile(path) if path else None)
            self._remember(path)

    def keep(self, profile: Profile) -> None:
        """Use it even if it cannot be saved."""
        self.use(profile)
        with self._host.reporting():
            store.save_profile(profile)
            if profile.path:
                self._remember(profile.path)

    def rename(self, path: Path, new_name: str) -> None:
        with self._host.reporting():
            new_path = store.rename_profile(path, new_name)
            if self.current and self.current.path == path:
                self.switch(new_path)

    def delete(self, path: Path) -> None:
        with self._host.reporting():
            store.delete_profile(path)
            if self.current and self.current.path == path:
                self.switch(None)

    def _remember(self, path: Path | None) -> None:
        self._host.settings.setValue(_LAST, str(path.absolute()) if path else "")

    def _watch_screens(self) -> None:
        for screen in QApplication.screens():
            screen.geometryChanged.connect(self._refit, Qt.ConnectionType.UniqueConnection)
        self._refit()

    def _refit(self) -> None:
        if self.current:
            self._host.tracker.displays = displays(self.current)
            self.changed.emit(self.current.name)

    def _check(self, tracked: Tracked) -> None:
        correction = tracked.correction
        if correction and correction.misfit and correction is not self._checked:
            self._host.said.emit(complaint(correction.profile, correction.misfit))
        self._checked = correction

    def _list(self) -> None:
        for submenu in self.menu.findChildren(QMenu):
            submenu.deleteLater()
        self.menu.clear()
        in_use = self.current and self.current.path
        paths = store.profile_paths()
        for path in (None, *paths):
            entry = action(self.menu, literal(path.stem) if path else "None", partial(self.switch, path))
            entry.setCheckable(True)
            entry.setChecked(path == in_use if path else self.current is None)
            self.menu.addAction(entry)
        self.menu.addSeparator()
        for title, ask in (("&Rename", self._ask_name), ("&Delete", self._ask_delete)):
            submenu = self.menu.addMenu(title)
            submenu.setEnabled(bool(paths))
            submenu.addActions([action(submenu, f"{literal(path.stem)}…", partial(ask, path)) for path in paths])

    def _ask_name(self, path: Path) -> None:
        name, given = QInputDialog.getText(self._window, "Rename profile", "New name", text=path.stem)
        if given:
            self.rename(path, name.strip())

    def _ask_delete(self, path: Path) -> None:
        buttons = QMessageBox.StandardButton
        question = f"Delete the profile {path.stem} and its pictures?"
        box = QMessageBox(QMessageBox.Icon.Question, "Delete profile", question, buttons.Yes | buttons.No, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(buttons.No)
        if box.exec() == buttons.Yes:
            self.delete(path)
