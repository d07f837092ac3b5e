"""One person, from the first sight of their face until they are forgotten."""

import math

import numpy as np

from gazeline.face.appearance import Appearance
from gazeline.face.depth import DepthCorrector
from gazeline.face.fit import MeshFit

MEMORY_S = 2.0
"""After so long out of sight, nobody can tell who has come back."""

_SAME_PERSON_COST = 1.6
_GLIMPSE_S = 0.5
_SWAP_S = 0.5
_MOVED_MM, _BLINK_SHARE, _LONGEST_STILL_S = 20.0, 0.6, 30.0
_MOST_APPEARANCE_COST, _HIDDEN_COST = 1.25, 0.9
_PLACE_COST, _PLACE_MM = 0.4, 60.0
_DISTANCE_COST, _DISTANCE_SHARE = 0.25, 0.15
_LEAP_COST, _LEAP_SHARE, _FASTEST_MM_S = 1.2, 0.2, 1000.0
_APPEARANCE_S, _VELOCITY_S, _COASTING_S = 0.5, 0.15, 0.7


class FaceTrack:
    def __init__(self, face_id: int, fit: MeshFit, time_s: float) -> None:
        self.face_id = face_id
        self.fit = fit
        self.seen_s = time_s
        self.visible = True
        """Whether they were there when last looked for."""
        self.misses = 0
        """How many times running they have been looked for in vain."""
        self.place_kept_until_s = time_s
        self.hidden = False
        """When last seen or just lost, another face lay on theirs, so how they looked says little."""
        self.bystander = False
        """They have been in view beside a seated user."""
        self.has_moved = False
        """They have shifted or blinked, as no picture does."""
        self.nearer_since_s: float | None = None
        self.depth = DepthCorrector()
        self._clear_s, self._first_clear = 0.0, fit if fit.clear else None
        self._appearance, self._appearance_s = Appearance.of(fit), time_s
        self._velocity_mm_s = np.zeros(3)

    @property
    def settled(self) -> bool:
        """They have been in clear view for more than a glimpse."""
        return self._clear_s >= _GLIMPSE_S

    @property
    def is_picture(self) -> bool:
        return not self.has_moved and self._clear_s > _LONGEST_STILL_S

    def cost(self, fit: MeshFit, appearance: Appearance, time_s: float) -> tuple[float, bool]:
        """How unlike this person a face is, and whether it can be theirs.

        Another place does not rule it out alone. Nor does another appearance (a lamp, a hand), unless they have been
        out of sight for long enough to change places with someone.
        """
        elapsed_s = time_s - self.seen_s
        expected_mm = self.fit.origin_mm + self._velocity_mm_s * min(elapsed_s, _COASTING_S)
        aside_mm = min(_aside_mm(fit.origin_mm, expected_mm), _aside_mm(fit.origin_mm, self.fit.origin_mm) * 2)
        nearer = abs(math.log(fit.distance_mm / self.fit.distance_mm))
        moved = _PLACE_COST * min(aside_mm / _PLACE_MM, 1) + _DISTANCE_COST * min(nearer / _DISTANCE_SHARE, 1)
        rough = fit.side_on or self.fit.side_on  # Its distance is then little more than a guess.
        if (
            aside_mm if rough else math.dist(fit.origin_mm, self.fit.origin_mm)
        ) > _LEAP_SHARE * fit.distance_mm + _FASTEST_MM_S * elapsed_s:
            moved = _LEAP_COST
        changed = appearance.difference(self._appearance)
        away = self.misses > 0 and elapsed_s > _SWAP_S and not self.hidden
        swapped = away and fit.clear and self.fit.clear and appearance.is_unlike(self._appearance)
        alike = min(changed, _HIDDEN_COST if self.hidden else _MOST_APPEARANCE_COST) + moved < _SAME_PERSON_COST
        return changed + moved + aside_mm / (10 * _PLACE_MM), alike and not swapped

    def see(self, fit: MeshFit, appearance: Appearance | None, time_s: float) -> None:
        """A fit that was carried from their last one needs no `appearance`."""
        elapsed_s = time_s - self.seen_s
        moved_mm = fit.origin_mm - self.fit.origin_mm
        self._velocity_mm_s = (self._velocity_mm_s * _VELOCITY_S + moved_mm) / (_VELOCITY_S + elapsed_s)
        if appearance and not self.hidden:
            age_s, self._appearance_s = time_s - self._appearance_s, time_s
            self._appearance = self._appearance.towards(appearance, age_s / (age_s + _APPEARANCE_S))
        self.fit, self.seen_s, self.visible, self.misses = fit, time_s, True, 0
        self._clear_s += elapsed_s * fit.clear
        if fit.clear and not self.has_moved:
            self._first_clear = first = self._first_clear or fit
            narrow_mm, wide_mm = sorted(each.lid_gaps_mm.sum() for each in (first, fit))
            self.has_moved = _aside_mm(fit.origin_mm, first.origin_mm) > _MOVED_MM or narrow_mm < _BLINK_SHARE * wide_mm


def _aside_mm(point_mm: np.ndarray, other_mm: np.ndarray) -> float:
    """How far apart two points seem to the camera, at the first one's distance."""
    return math.dist(point_mm, other_mm * math.hypot(*point_mm) / math.hypot(*other_mm))
