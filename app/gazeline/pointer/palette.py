"""The palette's buttons, and where they lie."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gazeline.pointer.monitor import Monitor

Action = Literal["left", "double", "right", "drag", "scroll", "pause", "resume", "move", "drift", "calibrate"]

ACTIONS: tuple[Action, ...] = ("left", "double", "right", "drag", "pause", "scroll", "move", "drift", "calibrate")
_BUTTONS_IN_HEIGHT = 15


@dataclass(frozen=True)
class Palette:
    """A column of square buttons in the middle of a side of the monitor."""

    monitor: Monitor
    left: bool = False
    actions: tuple[Action, ...] = ACTIONS

    @property
    def button_px(self) -> int:
        return min(self.monitor.size_px) // _BUTTONS_IN_HEIGHT

    @property
    def corner_px(self) -> tuple[int, int]:
        width_px, height_px = self.monitor.size_px
        return 0 if self.left else width_px - self.button_px, (height_px - len(self.actions) * self.button_px) // 2

    def centre_px(self, action: Action) -> np.ndarray:
        return self.corner_px + np.array([0.5, self.actions.index(action) + 0.5]) * self.button_px

    def action_at(self, point_px: np.ndarray) -> Action | None:
        column, row = (point_px - self.corner_px) // self.button_px
        return self.actions[int(row)] if column == 0 and 0 <= row < len(self.actions) else None
