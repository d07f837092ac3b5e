"""The menu that switches, renames, deletes and brings back profiles."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu, QMessageBox, QWidget

from gazeline.calibration import store
from gazeline.ui.actions import action, literal

if TYPE_CHECKING:
    from gazeline.ui.calibration.profiles import Profiles


class ProfileMenu(QMenu):
    def __init__(self, profiles: Profiles, window: QWidget) -> None:
        super().__init__("&Profile", window)
        self._profiles, self._window = profiles, window
        self.aboutToShow.connect(self._list)

    def _list(self) -> None:
        for submenu in self.findChildren(QMenu):
            submenu.deleteLater()
        self.clear()
        chosen, paths = self._profiles.chosen, store.profile_paths()
        for path in (None, *paths):
            entry = action(self, literal(path.stem) if path else "None", partial(self._profiles.switch, path))
            entry.setCheckable(True)
            entry.setChecked(bool(chosen and chosen.path == path) if path else chosen is None)
            self.addAction(entry)
        self.addSeparator()
        self._offer("&Rename", paths, self._ask_name, "…")
        self._offer("&Bring back the earlier", list(filter(store.earlier_paths, paths)), self._profiles.bring_back)
        self._offer("&Delete", paths, self._ask_delete, "…")

    def _offer(self, title: str, paths: list[Path], slot: Callable[[Path], None], ending: str = "") -> None:
        submenu = self.addMenu(title)
        submenu.setEnabled(bool(paths))
        submenu.addActions([action(submenu, literal(path.stem) + ending, partial(slot, path)) for path in paths])

    def _ask_name(self, path: Path) -> None:
        name, given = QInputDialog.getText(self._window, "Rename profile", "New name", text=path.stem)
        if given:
            self._profiles.rename(path, name.strip())

    def _ask_delete(self, path: Path) -> None:
        buttons = QMessageBox.StandardButton
        question = f"Delete the profile {path.stem}, its pictures and any that it replaced?"
        box = QMessageBox(QMessageBox.Icon.Question, "Delete profile", question, buttons.Yes | buttons.No, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(buttons.No)
        if box.exec() == buttons.Yes:
            self._profiles.delete(path)
