"""Who the user is. No face is recognised: the user is whoever has the seat.

- A seated user is never displaced, and keeps the seat through an absence of up to two seconds.
- An empty seat goes to the first face within reach. Someone who was in view beside the last user must move into it.
- A face beyond reach is background. If it moves it may have an empty seat, but yields that to anyone within reach.
- A face that has never moved or blinked in half a minute is a picture, and yields to one that has.
"""

import math
from collections.abc import Sequence

import numpy as np

from gazeline.face.track import FaceTrack

REACH_MM = 1200.0
LEANING_BACK = 1.5
"""Someone who is further than this many times their usual distance is not in their seat."""

_SEAT_MM = 200.0
_FURTHEST_REACHES = 2.0
_USUAL_PLACE_S = 10.0


class Seat:
    def __init__(self) -> None:
        self.user: FaceTrack | None = None
        self.held = False
        """False while the user may still turn out to be a passer-by, or a picture behind the seat."""
        self._place_mm: np.ndarray | None = None
        self._sightings, self._seen_s = 0, 0.0

    @property
    def awaited(self) -> bool:
        """Someone has had the seat, and nobody is in it."""
        return self._place_mm is not None and not (self.held and self.user and self.user.visible)

    @property
    def plainly_taken(self) -> bool:
        return bool(self.held and self.user and self.user.visible and self.user.fit.clear)

    def update(self, everyone: Sequence[FaceTrack], time_s: float, reach_mm: float, confirmed_id: int | None) -> None:
        """`everyone` is in order of precedence. The face with `confirmed_id` has shown that it is at the screen."""
        if self.user not in everyone:
            self.user, self.held = None, False
        elif self.user and self.user.is_picture and any(_lives_within(each, reach_mm) for each in everyone):
            self.user, self.held, self._place_mm = None, False, None
        confirmed = next((each for each in everyone if each.face_id == confirmed_id), None)
        if confirmed and not self.held:
            self.user, self.held, self._sightings = confirmed, True, 0
        if not self.held:
            self._offer([each for each in everyone if each.visible], reach_mm)
        if self.held and self.user and self.user.seen_s == time_s:
            self._note_place(self.user.fit.origin_mm, time_s)

    def _offer(self, visible: Sequence[FaceTrack], reach_mm: float) -> None:
        near_mm = reach_mm if self._place_mm is None else LEANING_BACK * math.hypot(*self._place_mm)
        # A face that is turned away or half hidden comes before no plain one.
        plain = (each for each in visible if each.fit.clear or each is visible[0])
        self.user = user = min(
            (each for each in plain if self._may_sit(each, reach_mm)),
            key=lambda each: (each.is_picture, not (each.fit.clear and each.fit.distance_mm <= near_mm)),
            default=self.user if self.user and not self.user.visible else None,
        )
        self.held, self._sightings = bool(user and user.settled and user.fit.distance_mm <= near_mm), 0

    def _may_sit(self, person: FaceTrack, reach_mm: float) -> bool:
        if self._place_mm is None:
            return person.fit.distance_mm <= reach_mm or _lives_within(person, _FURTHEST_REACHES * reach_mm)
        if math.dist(person.fit.origin_mm, self._place_mm) < _SEAT_MM:
            return True
        near = person.fit.distance_mm <= reach_mm or _lives_within(person, LEANING_BACK * math.hypot(*self._place_mm))
        return near and (person is self.user or not person.bystander)

    def _note_place(self, origin_mm: np.ndarray, time_s: float) -> None:
        """The usual place, not the last: people leave by the edge of the picture."""
        self._sightings += 1
        share = max(1 / self._sightings, (time_s - self._seen_s) / _USUAL_PLACE_S)
        place_mm = origin_mm if self._place_mm is None else self._place_mm
        self._place_mm, self._seen_s = place_mm + min(share, 1) * (origin_mm - place_mm), time_s


def _lives_within(person: FaceTrack, distance_mm: float) -> bool:
    return person.visible and person.has_moved and person.fit.distance_mm <= distance_mm
