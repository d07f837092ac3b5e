"""The screen's video, with the sign that says so and the hotkeys, which all begin and end together."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Protocol

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QHBoxLayout

from gazeline.recording.recording import Recording
from gazeline.recording.screen_video import ScreenVideo
from gazeline.ui.actions import label
from gazeline.ui.host import Host
from gazeline.ui.pointer.floating import Floating

STOP_KEY = 10
KEYS = range(1, STOP_KEY + 1)
"""Function keys, with Ctrl and Shift. They are the same in every layout, and type nothing in any."""
SIGN = "●  Recording the screen  ·  Ctrl+Shift+F1 to F9 mark  ·  Ctrl+Shift+F10 stops"


class Hotkeys(Protocol):
    """Registered with the system, which tells of these keys and of no others."""

    refused: list[int]
    """Those that another program has."""

    def close(self) -> None: ...


def register_hotkeys(numbers: range, pressed: Callable[[int], None]) -> Hotkeys:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "x11")
    hotkeys: Hotkeys = import_module(f"gazeline.ui.desktop.{system}").Hotkeys(numbers, pressed)
    return hotkeys


class Capture(QObject):
    """It calls `stop` when the user asks to, or the video has failed. Closing then tells why."""

    _ended = Signal()

    def __init__(self, host: Host, recording: Recording, screen: QScreen, stop: Callable[[], None]) -> None:
        super().__init__()
        self._ended.connect(stop, Qt.ConnectionType.QueuedConnection)
        self._host = host
        self._hotkeys = register_hotkeys(KEYS, self._press)
        if refused := ", ".join(f"F{number}" for number in self._hotkeys.refused):
            host.said.emit(f"Another program has Ctrl+Shift with {refused}. Use Gazeline's own window for those.")
        self.sign, self.words = Floating(), label(SIGN, "recording")
        row = QHBoxLayout(self.sign)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.words)
        self.sign.setAccessibleName("Recording the screen")
        self.sign.setScreen(screen)
        self.sign.adjustSize()
        room = screen.availableGeometry()
        self.sign.move(room.center().x() - self.sign.width() // 2, room.top())
        self.sign.appear()
        # Qt scales a screen's size, but leaves its top left where the system has it.
        self._video = ScreenVideo(recording, (screen.geometry().x(), screen.geometry().y()), self._ended.emit)

    def close(self) -> None:
        try:
            self._hotkeys.close()
            self._video.close()
        finally:
            self.sign.close()
            self.sign.deleteLater()

    def _press(self, number: int) -> None:
        self._ended.emit() if number == STOP_KEY else self._host.live.mark(str(number))
