"""Times that only go forward, from a file that repeats or is sought in."""

import math


class Timeline:
    def __init__(self, least_step_s: float = 0.0) -> None:
        self._least_step_s = least_step_s
        self._shift_s, self._last_s = 0.0, -math.inf
        self.step_s = 1 / 30

    def place(self, time_s: float) -> float:
        """A frame's own time; after a jump back, times go on from the last one."""
        step_s = time_s + self._shift_s - self._last_s
        if step_s <= self._least_step_s:
            self._shift_s += self.step_s - step_s
        elif step_s < 1:
            self.step_s = step_s
        self._last_s = time_s + self._shift_s
        return self._last_s
