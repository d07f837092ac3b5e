"""What the user is to be shown and told."""

from dataclasses import dataclass
from typing import Literal

from gazeline.pointer.lids import Closure
from gazeline.pointer.magnifier import Magnifier
from gazeline.pointer.palette import Action, Palette

State = Literal["pointing", "scrolling", "paused"]


@dataclass(frozen=True)
class Ring:
    centre_px: tuple[int, int]
    radius_px: int
    progress: float


@dataclass(frozen=True)
class Feedback:
    palette: Palette
    state: State = "pointing"
    action: Action = "left"
    ring: Ring | None = None
    magnifier: Magnifier | None = None
    closure: Closure | None = None
    """What opening the eyes now would do."""
    face_lost: bool = False
    dragging: bool = False
