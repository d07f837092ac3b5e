"""The last step when only the eyes point: in a picture nine times as large, a gaze errs a ninth as much."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gazeline.pointer.monitor import Monitor, whole_px

_REACH_DEG = 4.3
"""What is looked at stays in the picture while the gaze errs by less than this."""
_STEP_ZOOM = (2.0, 3.0)


@dataclass(frozen=True)
class Magnifier:
    """The largest square in the middle of the monitor shows the surroundings of `centre_px`. Beside it is Cancel."""

    monitor: Monitor
    centre_px: tuple[int, int]
    zoom: float

    @classmethod
    def around(cls, monitor: Monitor, point_px: np.ndarray) -> Self:
        return cls(monitor, whole_px(monitor.clamped(point_px)), min(monitor.size_px) / 2 / reach_px(monitor))

    @property
    def side_px(self) -> int:
        return min(self.monitor.size_px)

    def cancels(self, gaze_px: np.ndarray) -> bool:
        beside = (abs(gaze_px - self.monitor.centre_px) > self.side_px / 2) & np.greater(
            self.monitor.size_px, self.side_px
        )
        return bool(beside.any()) or not self.monitor.looked_at(gaze_px)

    def to_screen(self, shown_px: np.ndarray) -> np.ndarray:
        return self.monitor.clamped(self.centre_px + (shown_px - self.monitor.centre_px) / self.zoom)

    def closer(self, shown_px: np.ndarray) -> Self:
        step = self.around(self.monitor, self.to_screen(shown_px))
        return replace(step, zoom=self.zoom * step.zoom)


def reach_px(monitor: Monitor) -> float:
    """How far around the gaze the next step will show."""
    half_px = min(monitor.size_px) / 2
    return half_px / float(np.clip(half_px / (_REACH_DEG * monitor.px_per_deg), *_STEP_ZOOM))
