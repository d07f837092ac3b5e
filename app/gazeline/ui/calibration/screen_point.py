"""The smoothed screen point, for whatever shows it."""

from PySide6.QtCore import QObject, QPointF, Signal

from gazeline.tracker import Tracked
from gazeline.ui.host import Host

HOLD_S = 0.5
"""A point outlasts a blink."""


class ScreenPoint(QObject):
    moved = Signal(object)
    """A QPointF in shares of the screen's width and height, or None while there is no point."""

    def __init__(self, host: Host, parent: QObject) -> None:
        super().__init__(parent)
        self._seen_s = 0.0
        host.drawn.connect(self._follow)

    def _follow(self, tracked: Tracked) -> None:
        sample = tracked.samples[0]
        time_s = sample.time_s or 0.0
        if sample.status == "ok" and sample.screen_px is not None:
            self._seen_s = time_s
            x, y = sample.screen_px / (sample.screen_width_px, sample.screen_height_px)
            self.moved.emit(QPointF(x, y))
        elif abs(time_s - self._seen_s) > HOLD_S:
            self.moved.emit(None)
