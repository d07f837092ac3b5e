"""The pointer on X11: XTEST moves it, and XInput's raw events tell of real presses in any window."""

import os
import struct
import sys
from collections import Counter
from contextlib import redirect_stdout

from Xlib import X, display, error
from Xlib.ext import ge, xinput

from gazeline.errors import GazelineError
from gazeline.pointer.monitor import Monitor
from gazeline.pointer.mouse import Button, Mouse

_LEFT, _RIGHT, _WHEEL_UP, _WHEEL_DOWN = 1, 3, 4, 5
_RAW_BUTTON = struct.Struct("=6xI")
"""After the device and the time."""


class X11Mouse(Mouse):
    def __init__(self) -> None:
        try:
            # It prints its warnings, and standard output may be the gaze CSV.
            with redirect_stdout(sys.stderr):
                self._display = display.Display()
        except error.DisplayError as failure:
            raise GazelineError(f"cannot reach the pointer of display {os.environ['DISPLAY']}") from failure
        for extension in "XTEST", "RANDR", xinput.extname:
            if not self._display.has_extension(extension):
                self._display.close()
                raise GazelineError(f"the pointer needs the X server's {extension} extension")
        self._root = self._display.screen().root
        self._own_presses: Counter[int] = Counter()
        # Before version 2.1, raw events stop while a menu has grabbed the pointer.
        opcode = self._display.display.get_extension_major(xinput.extname)
        xinput.XIQueryVersion(display=self._display.display, opcode=opcode, major_version=2, minor_version=2)
        self._root.xinput_select_events([(xinput.AllMasterDevices, xinput.RawButtonPressMask)])
        self._display.sync()

    @property
    def under_wayland(self) -> bool:
        return self._display.query_extension("XWAYLAND") is not None

    def monitors(self) -> list[Monitor]:
        found = sorted(self._root.xrandr_get_monitors().monitors, key=lambda each: not each.primary)
        whole = self._root.get_geometry()
        monitors = [Monitor((each.width_in_pixels, each.height_in_pixels), (each.x, each.y)) for each in found]
        return monitors or [Monitor((whole.width, whole.height))]

    def position_px(self) -> tuple[int, int]:
        pointer = self._root.query_pointer()
        return pointer.root_x, pointer.root_y

    def move(self, point_px: tuple[int, int]) -> None:
        self._display.xtest_fake_input(X.MotionNotify, root=self._root, x=point_px[0], y=point_px[1])
        self._display.sync()

    def click(self, button: Button, count: int = 1) -> None:
        self._send(_LEFT if button == "left" else _RIGHT, [X.ButtonPress, X.ButtonRelease] * count)

    def press(self) -> None:
        self._send(_LEFT, [X.ButtonPress])

    def release(self) -> None:
        self._send(_LEFT, [X.ButtonRelease])

    def scroll(self, notches_down: int) -> None:
        self._send(_WHEEL_DOWN if notches_down > 0 else _WHEEL_UP, [X.ButtonPress, X.ButtonRelease] * abs(notches_down))

    def real_presses(self) -> list[bool]:
        presses = []
        while self._display.pending_events():
            event = self._display.next_event()
            if event.type == ge.GenericEventCode and event.evtype == xinput.RawButtonPress:
                (button,) = _RAW_BUTTON.unpack_from(event.data)
                if self._own_presses[button]:
                    self._own_presses[button] -= 1
                else:
                    presses.append(button == _LEFT)
        # Each of our own was synced, so has come by now if it ever will.
        self._own_presses.clear()
        return presses

    def close(self) -> None:
        self._display.close()

    def _send(self, button: int, events: list[int]) -> None:
        """In one write, so that no crash falls between a press and its release."""
        self._own_presses[button] += events.count(X.ButtonPress)
        for event in events:
            self._display.xtest_fake_input(event, button)
        self._display.sync()
