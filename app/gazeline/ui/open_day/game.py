"""Balloons that swell while they are looked at, and burst. Places are shares of the screen's width and height."""

import math
from dataclasses import dataclass
from random import Random

Place = tuple[float, float]

PLACES = [(x, y) for x in (0.14, 0.38, 0.62, 0.86) for y in (0.32, 0.7)]
BALLOONS = 3
RISE_S = 0.7
STAY_S = 5.0
"""Then it floats off, so that places which a poor calibration cannot reach do not stall the game."""
FILL_S = 0.6
LEAK_S = 1.5
BURST_S = 1.2
REACH = 0.13
"""Of the screen's width: about 5° at a desk, so that a rough calibration still plays well."""


def apart(place: Place, other: Place, aspect: float) -> float:
    """In screen widths. `aspect` is the screen's height over its width."""
    return math.hypot(place[0] - other[0], (place[1] - other[1]) * aspect)


@dataclass
class Balloon:
    place: Place
    hue: float
    since_s: float
    """When it set off or, once it has, when it burst."""
    air: float = 0.0


class Game:
    def __init__(self, aspect: float) -> None:
        self._aspect, self._random = aspect, Random()
        self.balloons: list[Balloon] = []
        self.bursts: list[Balloon] = []
        self.score, self._hue = 0, 0.0

    def advance(self, time_s: float, step_s: float, gaze: Place | None) -> None:
        self.balloons = [balloon for balloon in self.balloons if time_s - balloon.since_s < STAY_S + RISE_S]
        risen = [balloon for balloon in self.balloons if RISE_S <= time_s - balloon.since_s < STAY_S]
        near = [balloon for balloon in risen if gaze and apart(balloon.place, gaze, self._aspect) < REACH]
        aimed = min(near, key=lambda balloon: apart(balloon.place, gaze, self._aspect), default=None) if gaze else None
        for balloon in risen:
            balloon.air = max(balloon.air + step_s / (FILL_S if balloon is aimed else -LEAK_S), 0)
        self.bursts = [burst for burst in self.bursts if time_s - burst.since_s < BURST_S]
        if aimed and aimed.air >= 1:
            self.balloons.remove(aimed)
            self.bursts.append(Balloon(aimed.place, aimed.hue, time_s))
            self.score += 1
        if len(self.balloons) < BALLOONS:
            taken = [balloon.place for balloon in self.balloons + self.bursts]
            place = self._random.choice([place for place in PLACES if place not in taken])
            # Steps of the golden ratio keep neighbouring colours apart.
            self._hue = (self._hue + 0.618) % 1
            self.balloons.append(Balloon(place, self._hue, time_s))
