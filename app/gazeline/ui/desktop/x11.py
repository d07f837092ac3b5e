"""Hotkeys on X11, as passive grabs on the root window."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout

from PySide6.QtCore import QSocketNotifier
from Xlib import XK, X, display, error

_MODIFIERS = X.ControlMask | X.ShiftMask
_LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)
"""A grab matches exactly, and Caps Lock and Num Lock count as modifiers."""


class Hotkeys:
    def __init__(self, numbers: range, pressed: Callable[[int], None]) -> None:
        self.refused: list[int] = []
        self._pressed = pressed
        self._released: tuple[int, int] | None = None
        with redirect_stdout(sys.stderr):  # It prints its warnings.
            self._display = display.Display()
        self._numbers = {self._display.keysym_to_keycode(XK.string_to_keysym(f"F{each}")): each for each in numbers}
        root = self._display.screen().root
        for keycode, number in self._numbers.items():
            taken = error.CatchError(error.BadAccess)
            for locks in _LOCKS * bool(keycode):  # A key that the keyboard lacks has code 0, which means every key.
                root.grab_key(keycode, _MODIFIERS | locks, False, X.GrabModeAsync, X.GrabModeAsync, onerror=taken)
            self._display.sync()
            if taken.get_error() or not keycode:
                self.refused.append(number)
        self._notifier = QSocketNotifier(self._display.fileno(), QSocketNotifier.Type.Read)
        self._notifier.activated.connect(self._read)

    def close(self) -> None:
        self._notifier.setEnabled(False)
        self._display.close()

    def _read(self) -> None:
        while self._display.pending_events():
            event = self._display.next_event()
            if event.type == X.KeyRelease:
                self._released = event.detail, event.time
            # A key that is held repeats as a release and a press at the same time.
            is_new = event.type == X.KeyPress and (event.detail, event.time) != self._released
            if is_new and event.detail in self._numbers:
                self._pressed(self._numbers[event.detail])
