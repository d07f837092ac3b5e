"""The Help menu."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

import gazeline
from gazeline.ui.actions import action

if TYPE_CHECKING:
    from gazeline.ui.manual import Manual

ABOUT = (
    f"Gazeline {gazeline.__version__}\n\nLive 3D gaze from a webcam or a depth camera. Apache License 2.0.\n\n"
    "Everything runs on this computer. No picture is stored and nothing is sent unless you ask for it."
)


class HelpMenu(QMenu):
    def __init__(self, window: QWidget) -> None:
        super().__init__("&Help", window)
        self._window = window
        self.manual: Manual | None = None
        self.addAction(action(self, "&Manual", self._show_manual, ["F1"]))
        self.addAction(action(self, "&Keyboard shortcuts", lambda: self._show_manual("keyboard-shortcuts"), ["?"]))
        self.addAction(action(self, "&About Gazeline", self._show_about))

    def _show_manual(self, heading: str = "") -> None:
        from gazeline.ui.manual import FIRST_PAGE, Manual

        self.manual = self.manual or Manual(self._window)
        self.manual.show()
        self.manual.activateWindow()
        if heading:
            self.manual.go(FIRST_PAGE, heading)

    def _show_about(self) -> None:
        QMessageBox(QMessageBox.Icon.NoIcon, "About Gazeline", ABOUT, parent=self._window).open()
