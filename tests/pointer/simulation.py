"""A person at a cheap webcam, in a closed loop with the pointer.

They know only what is on the screen, and see it late. They do not know the tracker's error, nor exactly how far
their head moves the pointer. The head's noise is what `track` gives on real footage: about 0.3° a frame around a
half-second curve. So are the blinks: unsure while the lids fall, and a blink until they are up again.
"""

import math
from collections import deque

import numpy as np

from gazeline.pointer.monitor import Monitor
from gazeline.pointer.mouse import Mouse
from gazeline.pointer.pointer import Pointer
from gazeline.pointer.settings import PointerSettings
from gazeline.pointer.shared_mouse import SharedMouse
from gazeline.sample import GazeSample

MONITOR = Monitor((1920, 1080))
PX_PER_DEG = MONITOR.px_per_deg
BIAS_DEG, JITTER_DEG, HEAD_JITTER_DEG = 3.0, 1.5, 0.3
"""The jitters are on each axis."""
CAMERA_LAG_S, REACTION_S = 0.07, 0.22
FALLING_S, REOPENING_S = 0.08, 0.25
PRACTICE = {"both": ([20, 120], [15, 19]), "head": ([20, 120, 600], [18, 36, 47])}
"""A practised user's feel for it: for ways of so many pixels, about so many pixels to a degree."""


class FakeMouse(Mouse):
    def __init__(self):
        self.at_px, self.events, self.pressed_by_hand, self.down = (960, 540), [], [], False

    def monitors(self):
        return [MONITOR]

    def position_px(self):
        return self.at_px

    def move(self, point_px):
        self.at_px = point_px

    def click(self, button, count=1):
        self.events.append(((button, "double")[count - 1], self.at_px))

    def press(self):
        self.down = True
        self.events.append(("press", self.at_px))

    def release(self):
        self.down = False
        self.events.append(("release", self.at_px))

    def scroll(self, notches_down):
        self.events.append(("down" if notches_down > 0 else "up", self.at_px))

    def real_presses(self):
        presses, self.pressed_by_hand = self.pressed_by_hand, []
        return presses

    def close(self):
        pass


class UnwatchedHold:
    def __init__(self, mouse):
        mouse.press()
        self.release, self.keep = mouse.release, lambda: True


class Drift:
    """Noise that remembers itself for about so long."""

    def __init__(self, rng, spread, memory_s, rate_hz):
        self._rng, self._kept, self._value = rng, math.exp(-1 / rate_hz / memory_s), rng.normal(0, spread, 2)
        self._fresh = spread * math.sqrt(1 - self._kept**2)

    def __call__(self):
        self._value = self._kept * self._value + self._rng.normal(0, self._fresh, 2)
        return self._value


class Person:
    def __init__(self, seed, mode="both", click="dwell", rate_hz=30, **settings):
        self.rng = rng = np.random.default_rng(seed)
        self.mode, self.click_by, self.rate_hz = mode, click, rate_hz
        self.mouse, self.requests, self.lessons = FakeMouse(), [], []
        self._shared = SharedMouse(self.mouse, MONITOR, UnwatchedHold)
        self.pointer = Pointer(PointerSettings(mode, click, **settings), self._shared, self, self.requests.append)
        self.time_s, self.status, self.face_id = 0.0, None, 0
        self.eyes_px, self.head_goal_deg, self._head_deg, self._turns = MONITOR.centre_px, np.zeros(2), np.zeros(2), []
        self._head_share, self._bias_rad, self._twist = rng.uniform(0, 0.25), rng.uniform(0, 7), rng.normal(0, 0.5, 2)
        self._wander, self._sway = Drift(rng, 0.3, 1.0, rate_hz), Drift(rng, 0.15, 2.0, rate_hz)
        self._head_jitter = Drift(rng, HEAD_JITTER_DEG, 0.03, rate_hz)
        self._blink_s, self._blink_lasts_s = rng.uniform(0, 4), 0.2
        self._looked_down_s, self._reopened = -math.inf, False
        self._in_camera = deque(maxlen=round(CAMERA_LAG_S * rate_hz) + 1)
        self._seen = deque([(np.array(self.mouse.at_px), self.pointer.feedback)], round(REACTION_S * rate_hz) + 1)
        self.magnified = 0
        self.wait(0.6)

    def aimed(self, time_s):
        pass

    def clicked(self, share):
        self.lessons.append(share)

    @property
    def seen_px(self):
        return self._seen[0][0]

    @property
    def seen(self):
        return self._seen[0][1]

    def wait(self, seconds, until=lambda: False):
        for _ in range(round(seconds * self.rate_hz)):
            if until():
                return True
            self.time_s += 1 / self.rate_hz
            self._in_camera.append(self._sample())
            before = self._seen[-1][1]
            self.pointer.feed(self._in_camera[0], self._shared.poll(self.time_s).touched)
            self._seen.append((np.array(self.mouse.at_px), self.pointer.feedback))
            self.magnified += bool(self._seen[-1][1].magnifier and not before.magnifier)
        return until()

    def shut_eyes(self, seconds, status="blink"):
        if status == "blink":
            self._blink_s, self._blink_lasts_s = self.time_s + FALLING_S, seconds
            self.wait(FALLING_S + seconds + REOPENING_S)
        else:
            self.status = status
            self.wait(seconds)
            self.status = None
        self.wait(0.2)

    def turn_head(self, by_deg, seconds):
        self.head_goal_deg = self.head_goal_deg + by_deg
        self._turns.append((self.time_s, seconds, np.array(by_deg, float)))

    def look_at(self, point_px, relax=True):
        """A long saccade falls short and is corrected. The head follows in part, and gives up its last nudge."""
        point_px = np.array(point_px, float)
        if relax:
            due_deg = self._head_share * (point_px - MONITOR.centre_px) / PX_PER_DEG
            self.turn_head(due_deg - self.head_goal_deg, self.rng.uniform(0.35, 0.6))
        if math.dist(point_px, self.eyes_px) > 8 * PX_PER_DEG:
            self.wait(0.05)
            if point_px[1] - self.eyes_px[1] > 8 * PX_PER_DEG:
                self._looked_down_s = self.time_s
            self.eyes_px = self.eyes_px + (point_px - self.eyes_px) * self.rng.uniform(0.87, 1)
            self.wait(0.15)
        self.eyes_px = point_px

    def select(self, target_px, width_px=24, done=None, patience_s=10):
        """Work at it until something has happened. Gives the seconds from when the target appeared."""
        began_s, events, target_px = self.time_s, len(self.mouse.events), np.array(target_px, float)
        done = done or (lambda: len(self.mouse.events) > events)
        self.wait(self.rng.uniform(0.18, 0.3))
        self.look_at(target_px, relax=self.mode != "head")
        work = self._stare if self.mode == "gaze" else self._place
        work(target_px, width_px, lambda: done() or self.time_s > began_s + patience_s)
        return self.time_s - began_s

    def choose(self, action):
        clicks, palette = len(self.lessons), self.pointer.feedback.palette
        self.select(palette.centre_px(action), palette.button_px, lambda: len(self.lessons) > clicks)

    def read(self, seconds, words_per_minute):
        """Lines of a column, with looks back, long words, pauses for thought and changes of posture."""
        rng, end_s = self.rng, self.time_s + seconds
        left_px, width_px, y_px = rng.uniform(100, 700), rng.uniform(500, 1000), 150.0
        while self.time_s < end_s:
            x_px, y_px = left_px, 150 + (y_px - 124) % 800
            while x_px < left_px + width_px:
                self.look_at(self._shown_px(np.array([x_px, y_px]), self.seen.magnifier))
                if rng.random() < 0.01:
                    self.turn_head(rng.normal(0, 3, 2), 0.4)
                self.wait(rng.uniform(1, 2) if rng.random() < 0.015 else rng.gamma(6, 10 / words_per_minute))
                x_px += rng.normal(68, 20) * (-1 if rng.random() < 0.12 else 1)

    def _place(self, target_px, width_px, done):
        rng = self.rng
        if self.mode == "both":
            self.wait(0.9, lambda: math.dist(self.seen_px, target_px) < 7 * PX_PER_DEG)
            if rng.random() < 0.3:
                self.look_at(self.seen_px, relax=False)
                self.wait(0.25)
                self.look_at(target_px, relax=False)

        def off():
            return abs(self.seen_px - target_px).max() > 0.4 * width_px

        while not done():
            if off():
                self._nudge(target_px - self.seen_px, done)
            elif self.click_by == "blink":
                if not self.wait(0.2, off):
                    self.shut_eyes(0.9)
            elif not self.wait(1.2, lambda: done() or off()) and not self.seen.ring:
                self._nudge(np.array([50.0, 0]), done)

    def _nudge(self, by_px, done):
        """A head takes its time, and misses by a share of the way. Then its owner waits to see the result."""
        by_deg = by_px / np.interp(math.hypot(*by_px), *PRACTICE[self.mode])
        size_deg = math.hypot(*by_deg)
        seconds = 0.25 + 0.1 * math.sqrt(size_deg)
        self.turn_head(by_deg * self.rng.normal(0.95, 0.12) + self.rng.normal(0, 0.05 * size_deg + 0.08, 2), seconds)
        self.wait(seconds + REACTION_S + CAMERA_LAG_S, done)

    def _stare(self, target_px, width_px, done):
        shown, since_s = None, self.time_s
        while not done():
            if (magnifier := self.seen.magnifier) != shown:
                self.wait(self.rng.uniform(0, 0.25), done)  # finding it again
                shown, since_s = magnifier, self.time_s
                self.look_at(self._shown_px(target_px, magnifier))
            elif self.click_by == "blink" and self.time_s > since_s + (1.6 if shown else 0.8):
                self.shut_eyes(0.9)
                since_s = self.time_s
            elif self.time_s > since_s + 3.5 and not shown and not self.seen.ring:
                self.look_at(MONITOR.centre_px - (target_px - MONITOR.centre_px) / 2 + 200)
                self.wait(0.7)
                self.look_at(target_px)
                since_s = self.time_s
            self.wait(1 / self.rate_hz)

    @staticmethod
    def _shown_px(point_px, magnifier):
        """Where it is to be seen, or Cancel if it is out of the magnifier's picture."""
        if not magnifier:
            return point_px
        from_centre_px = (point_px - magnifier.centre_px) * magnifier.zoom
        return MONITOR.centre_px + from_centre_px if abs(from_centre_px).max() < magnifier.side_px / 2 else (200, 540)

    def _head_now_deg(self):
        while self._turns and self._turns[0][0] + self._turns[0][1] <= self.time_s:
            self._head_deg = self._head_deg + self._turns.pop(0)[2]
        shares = ((min((self.time_s - start_s) / seconds, 1), by_deg) for start_s, seconds, by_deg in self._turns)
        return self._head_deg + sum(by * t**3 * (10 - 15 * t + 6 * t * t) for t, by in shares) + self._sway()

    def _lids(self):
        """The status, and how open the eyes are."""
        rng, blinked_s = self.rng, self.time_s - self._blink_s
        self._reopened = blinked_s > self._blink_lasts_s + REOPENING_S
        if self._reopened:
            self._blink_s, self._blink_lasts_s = self.time_s + 0.3 + rng.exponential(3), rng.uniform(0.1, 0.35)
        elif blinked_s >= 0:
            return "blink", 0.1 if blinked_s < self._blink_lasts_s else 0.7
        falling = -FALLING_S < blinked_s < 0 or self.time_s - self._looked_down_s < FALLING_S
        return ("unsure", 0.6) if falling or rng.random() < 0.05 else ("ok", 1.0)

    def _sample(self):
        rng, head_deg = self.rng, self._head_now_deg()
        status, openness = self._lids()
        if self.status:
            status, openness = self.status, 0.1
        if status == "no_face":
            return GazeSample(frame=0, time_s=self.time_s)
        # The bias has another direction in each part of the screen, and a turn of the head adds to it.
        way_rad = self._bias_rad + self._twist @ (self.eyes_px / MONITOR.centre_px - 1)
        error_deg = BIAS_DEG * np.array([math.cos(way_rad), math.sin(way_rad)]) + 0.07 * head_deg
        error_deg += self._wander() + rng.normal(0, JITTER_DEG, 2)
        if self._reopened or status == "unsure":
            error_deg[1] += 10 * (rng.random() < 0.5)  # a low lid reads as a look down
        x_px, y_px = self.eyes_px + error_deg * PX_PER_DEG
        head_yaw_deg, head_pitch_deg = -(head_deg + self._head_jitter())
        gaze = {"yaw_deg": -x_px / PX_PER_DEG, "pitch_deg": -y_px / PX_PER_DEG}
        if self.mode != "head":
            gaze |= {"screen_x_px": x_px, "screen_y_px": y_px, "screen_width_px": 1920, "screen_height_px": 1080}
        return GazeSample(
            frame=0,
            time_s=self.time_s,
            face_id=self.face_id,
            status=status,
            head_yaw_deg=head_yaw_deg,
            head_pitch_deg=head_pitch_deg,
            left_openness=openness,
            right_openness=openness,
            **({} if status == "blink" else gaze),
        )


def trials(seeds, mode, width_px, targets=10, **how):
    """Whether each square target was hit by the first click, and after how many seconds."""
    results = []
    for seed in seeds:
        person = Person(seed, mode, **how)
        for _ in range(targets):
            target_px, before = person.rng.uniform(20, (1800, 1060)), len(person.mouse.events)
            seconds = person.select(target_px, width_px, patience_s=15)
            clicks = person.mouse.events[before:]
            results.append((len(clicks) == 1 and abs(clicks[0][1] - target_px).max() <= width_px / 2, seconds))
            person.wait(0.5)
    return np.array(results).T
