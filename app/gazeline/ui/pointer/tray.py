"""Putting the main window out of the way while everything goes on running."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from gazeline.ui.actions import action


class Tray(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.menu = QMenu(window)
        self.menu.addActions([action(self, "&Show Gazeline", self.show_window), action(self, "&Quit", self._quit)])
        self._icon = QSystemTrayIcon(window.windowIcon(), self, toolTip="Gazeline")
        self._icon.setContextMenu(self.menu)
        self._icon.activated.connect(self._activated)
        window.installEventFilter(self)

    def hide_window(self) -> None:
        """A desktop with no tray, such as plain GNOME, gets a minimised window: a hidden one could not be reached."""
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self._window.showMinimized()
            return
        # Or the end of a calibration, whose dialog is then the last window, would end the application.
        QApplication.setQuitOnLastWindowClosed(False)
        self._icon.show()
        self._window.hide()

    def show_window(self) -> None:
        self._window.show()
        self._window.raise_()
        self._window.activateWindow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Close):
            self._icon.hide()
            QApplication.setQuitOnLastWindowClosed(True)
        return False

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.show_window()

    def _quit(self) -> None:
        if self._window.close():
            QApplication.quit()
