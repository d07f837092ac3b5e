"""What passes between a client that asks for a calibration and the window that runs it.

Points are shares of the screen from its top left.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from gazeline.streams.open_gaze.protocol import Fields

Point = tuple[float, float]

DEFAULT_POINTS = ((0.5, 0.5), (0.85, 0.15), (0.85, 0.85), (0.15, 0.85), (0.15, 0.15))


@dataclass(frozen=True)
class CalibrationRequest:
    points: tuple[Point, ...] = DEFAULT_POINTS
    delay_s: float = 0.5
    """How long the eyes have to reach each point."""
    duration_s: float = 1.25
    """How long each point is measured for, after that."""
    shown: bool = False
    """False where the client may be drawing the targets too."""
    screen_size_px: tuple[int, int] | None = None
    """Of the monitor that the client says it uses."""

    @property
    def leaves_the_choice(self) -> bool:
        """Whether the tracker may use targets and a pace of its own."""
        return self.shown and self.points == DEFAULT_POINTS


@dataclass(frozen=True)
class CalibrationResult:
    looks: tuple[tuple[Point, Point | None], ...] = ()
    """Each target, and where the gaze fell, if it was seen."""
    mean_error_px: float = 0.0

    @property
    def fields(self) -> Fields:
        fields: dict[str, int | float] = {}
        for number, ((target_x, target_y), gaze) in enumerate(self.looks, 1):
            fields |= {f"CALX{number}": target_x, f"CALY{number}": target_y}
            x, y = gaze or (0.0, 0.0)
            for eye in "LR":
                fields |= {f"{eye}X{number}": x, f"{eye}Y{number}": y, f"{eye}V{number}": gaze is not None}
        return fields

    @property
    def summary(self) -> Fields:
        return {"AVE_ERROR": self.mean_error_px, "VALID_POINTS": sum(gaze is not None for _, gaze in self.looks)}


@dataclass(frozen=True, eq=False)
class CalibrationJob:
    """Any thread may report."""

    request: CalibrationRequest
    show_target: Callable[[Point], None]
    finish: Callable[[CalibrationResult | None], None]
    """None is a failure. Only the first call counts."""


class Calibrator(Protocol):
    """Both are called on the server's thread, and return at once."""

    def start(self, job: CalibrationJob) -> None: ...

    def cancel(self, job: CalibrationJob) -> None: ...
