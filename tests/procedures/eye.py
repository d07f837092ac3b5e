"""How an eye follows a target: late, a little too slowly, and catching up in jumps."""

from collections import deque

import numpy as np

STEP_S = 0.01
AT_REST_DEG = 0.6
"""A still target is looked at more exactly than a moving one."""


class Eye:
    """Each has its own habits, drawn from the usual ranges of adults. Places are screen pixels."""

    def __init__(self, rng, px_per_deg, start_px):
        self._rng, self._px_per_deg = rng, px_per_deg
        self._gain, self._tolerance_px = rng.uniform(0.7, 0.95), rng.uniform(1, 2) * px_per_deg
        self._reaction_s, self._due_s, self.time_s = rng.uniform(0.18, 0.28), None, 0.0
        self._gaze_px = np.array(start_px, float)
        pursuit_lag_s, picture_lag_s = rng.uniform(0.1, 0.15), rng.uniform(0.04, 0.12)
        self._seen = deque([self._gaze_px], round(pursuit_lag_s / STEP_S))
        self._filmed = deque([self._gaze_px], round(picture_lag_s / STEP_S))

    def watch(self, target_at, duration_s):
        """Follow `target_at(seconds from now)`. Gives the gaze as the next camera picture shows it."""
        for step in range(round(duration_s / STEP_S)):
            self.time_s += STEP_S
            self._seen.append(target_px := np.array(target_at(step * STEP_S), float))
            slip_px = self._seen[1] - self._seen[0]
            if np.linalg.norm(slip_px) < 60 * self._px_per_deg * STEP_S:  # Anything faster is a jump.
                self._gaze_px = self._gaze_px + self._gain * slip_px
            miss_px = target_px - self._gaze_px
            tolerance_px = self._tolerance_px if slip_px.any() else AT_REST_DEG * self._px_per_deg
            if self._due_s is None and np.linalg.norm(miss_px) > tolerance_px:
                self._due_s = self.time_s + self._reaction_s
            elif self._due_s is not None and self.time_s >= self._due_s:
                self._gaze_px = self._gaze_px + 0.9 * miss_px + self._rng.normal(0, 0.25 * self._px_per_deg, 2)
                self._due_s = None
            self._filmed.append(self._gaze_px)
        return tuple(self._filmed[0])

    def answer(self, scene, duration_s, lens_px):
        if glide := scene.glide:
            start_s = scene.progress * glide.duration_s
            return self.watch(lambda time_s: glide.at(start_s + time_s * bool(start_s)), duration_s)
        return self.watch(lambda _: scene.target_px or lens_px, duration_s)
