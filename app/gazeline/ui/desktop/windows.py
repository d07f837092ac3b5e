"""Hotkeys on Windows, by RegisterHotKey. Their messages come to the GUI thread's queue."""

import ctypes
from collections.abc import Callable
from ctypes import wintypes
from typing import Any

from PySide6.QtCore import QAbstractNativeEventFilter

from gazeline.ui.launch import application

_MOD_CONTROL, _MOD_SHIFT, _MOD_NOREPEAT = 0x0002, 0x0004, 0x4000
_VK_F1, _WM_HOTKEY = 0x70, 0x0312


class Hotkeys(QAbstractNativeEventFilter):
    def __init__(self, numbers: range, pressed: Callable[[int], None]) -> None:
        super().__init__()
        self._numbers, self._pressed = numbers, pressed
        self._user32 = ctypes.windll.user32  # type: ignore[attr-defined,unused-ignore]
        flags = _MOD_CONTROL | _MOD_SHIFT | _MOD_NOREPEAT
        self.refused = [
            each for each in numbers if not self._user32.RegisterHotKey(None, each, flags, _VK_F1 + each - 1)
        ]
        application().installNativeEventFilter(self)

    def close(self) -> None:
        application().removeNativeEventFilter(self)
        for number in self._numbers:
            self._user32.UnregisterHotKey(None, number)

    def nativeEventFilter(self, kind: Any, address: int) -> tuple[bool, int]:
        message = wintypes.MSG.from_address(int(address))
        if ours := message.message == _WM_HOTKEY and message.wParam in self._numbers:
            self._pressed(message.wParam)
        return ours, 0
