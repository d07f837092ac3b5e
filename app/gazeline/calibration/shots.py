"""What a calibration learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from gazeline.face.observation import Observation
from gazeline.gaze.estimate import Estimate
from gazeline.geometry.angles import unit

Eye = Literal["both", "right", "left"]


@dataclass(frozen=True, eq=False)
class Shot:
    """One frame of someone whose gaze is known: as a direction in camera axes, or as a point on the screen."""

    observation: Observation
    estimate: Estimate
    direction: np.ndarray | None = None
    point_px: tuple[float, float] | None = None

    @classmethod
    def at_lens(cls, observation: Observation, estimate: Estimate) -> Self:
        return cls(observation, estimate, direction=unit(-observation.origin_mm))


@dataclass(frozen=True)
class Display:
    """A screen as the system reports it. The size in millimetres may be wrong or missing."""

    size_px: tuple[int, int]
    size_mm: tuple[float, float] | None = None
    name: str = ""


def spread_out[T](items: Sequence[T], most: int) -> list[T]:
    """At most so many of the items, evenly spaced."""
    return [items[round(index)] for index in np.linspace(0, len(items) - 1, min(most, len(items)))]
