"""What the user chooses about the pointer."""

from dataclasses import dataclass
from typing import Literal

Mode = Literal["gaze", "head", "both"]
Click = Literal["dwell", "blink"]


@dataclass(frozen=True)
class PointerSettings:
    mode: Mode | None = "both"
    """With None nothing is moved, and real clicks may still be learnt from."""
    click: Click | None = None
    dwell_s: float = 0.8
    speed: float = 1.0
    """How far the head moves the pointer, against the usual."""
    least_zoom: float = 8.0
    """The magnifier takes further steps until it has reached this."""
    palette_left: bool = False
    learn_placed_clicks: bool = True
    learn_real_clicks: bool = False
