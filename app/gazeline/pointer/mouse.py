"""The system's pointer, in the desktop's coordinates."""

import os
import sys
from abc import ABC, abstractmethod
from typing import Literal

from gazeline.errors import GazelineError
from gazeline.pointer.monitor import Monitor

Button = Literal["left", "right"]


class Mouse(ABC):
    @abstractmethod
    def monitors(self) -> list[Monitor]:
        """The primary one first."""

    @abstractmethod
    def position_px(self) -> tuple[int, int] | None:
        """None while the system hides it, as behind a lock screen."""

    @abstractmethod
    def move(self, point_px: tuple[int, int]) -> None: ...

    @abstractmethod
    def click(self, button: Button, count: int = 1) -> None: ...

    @abstractmethod
    def press(self) -> None:
        """The left button. Use `Hold`, which sees to its release."""

    @abstractmethod
    def release(self) -> None: ...

    @abstractmethod
    def scroll(self, notches_down: int) -> None: ...

    @abstractmethod
    def real_presses(self) -> list[bool]:
        """For each use of a real button or wheel since the last call, whether it was the left button."""

    @abstractmethod
    def close(self) -> None: ...


def open_mouse() -> Mouse:
    if sys.platform in ("win32", "darwin"):
        from gazeline.pointer.pynput_mouse import PynputMouse

        return PynputMouse()
    # A Wayland desktop has an X display too, but its pointer reaches only the older programs.
    if os.environ.get("WAYLAND_DISPLAY"):
        raise _wayland_refusal()
    if not os.environ.get("DISPLAY"):
        raise GazelineError("there is no display, so there is no pointer to move")
    from gazeline.pointer.x11_mouse import X11Mouse

    mouse = X11Mouse()
    if mouse.under_wayland:
        mouse.close()
        raise _wayland_refusal()
    return mouse


def _wayland_refusal() -> GazelineError:
    return GazelineError("Wayland does not let Gazeline move the pointer: log in to an X11 (Xorg) session instead")
