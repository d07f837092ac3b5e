"""The pointer on Windows and macOS."""

import sys
from collections import deque

import mss
from pynput import mouse

from gazeline.errors import GazelineError
from gazeline.pointer.monitor import Monitor
from gazeline.pointer.mouse import Button, Mouse

_STEPS_PER_NOTCH = 4 if sys.platform == "darwin" else 1
"""On macOS a step is ten pixels."""


class PynputMouse(Mouse):
    def __init__(self) -> None:
        if sys.platform == "darwin":
            _check_permission()
        self._controller = mouse.Controller()
        self._presses: deque[bool] = deque()
        self._listener = mouse.Listener(on_click=self._hear_click, on_scroll=self._hear_scroll)
        self._listener.start()

    def monitors(self) -> list[Monitor]:
        with mss.MSS() as screens:
            found = [Monitor((it["width"], it["height"]), (it["left"], it["top"])) for it in screens.monitors[1:]]
        return sorted(found, key=lambda each: each.corner_px != (0, 0))

    def position_px(self) -> tuple[int, int] | None:
        position = self._controller.position
        return position and (round(position[0]), round(position[1]))

    def move(self, point_px: tuple[int, int]) -> None:
        self._controller.position = point_px

    def click(self, button: Button, count: int = 1) -> None:
        self._controller.click(mouse.Button[button], count)

    def press(self) -> None:
        self._controller.press(mouse.Button.left)

    def release(self) -> None:
        self._controller.release(mouse.Button.left)

    def scroll(self, notches_down: int) -> None:
        self._controller.scroll(0, -notches_down * _STEPS_PER_NOTCH)

    def real_presses(self) -> list[bool]:
        return [self._presses.popleft() for _ in range(len(self._presses))]

    def close(self) -> None:
        self._listener.stop()

    def _hear_click(self, x: float, y: float, button: mouse.Button, pressed: bool, injected: bool) -> None:
        if pressed and not injected:
            self._presses.append(button == mouse.Button.left)

    def _hear_scroll(self, x: float, y: float, dx: float, dy: float, injected: bool) -> None:
        if not injected:
            self._presses.append(False)


def _check_permission() -> None:
    """Without it macOS drops every event in silence. Asking this way also shows the system's own prompt."""
    import HIServices

    if not HIServices.AXIsProcessTrustedWithOptions({HIServices.kAXTrustedCheckOptionPrompt: True}):
        raise GazelineError(
            "macOS does not let Gazeline move the pointer yet: allow the program that starts it, such as Terminal,"
            " in System Settings > Privacy & Security > Accessibility, and start it again"
        )
