"""Who is who, and who comes first."""

import itertools
import math
from collections.abc import Sequence

from gazeline.face.appearance import Appearance
from gazeline.face.fit import MeshFit
from gazeline.face.track import MEMORY_S, FaceTrack

_PLACE_KEPT_S = 0.4
_CLEARLY_NEARER, _TAKEOVER_S = 0.85, 1.0
_SEAT_MM = 150.0
_BACKGROUND_MM = 1200.0


class People:
    """Everyone seen lately, in order: newcomers last, until they have been clearly nearer for a second."""

    def __init__(self) -> None:
        self.everyone: list[FaceTrack] = []
        self.user: FaceTrack | None = None
        """The one person that a profile is for. All others are onlookers."""
        self._ids = itertools.count()

    def first(self, count: int, time_s: float, hold: bool) -> list[FaceTrack]:
        """Those who have a place in the output. Someone lost keeps theirs for a moment, or with `hold` for good."""
        return [
            person
            for person in self.everyone
            if person.visible or time_s - person.seen_s < _PLACE_KEPT_S or (hold and person is self.everyone[0])
        ][:count]

    def update(self, fits: Sequence[MeshFit], sought: Sequence[FaceTrack], time_s: float, hold: bool) -> None:
        """Take in one frame's faces, which must all be different. Of the `sought`, any not among them is lost."""
        for person in sought:
            person.visible = False
        for fit in sorted(self._identify(fits, time_s), key=lambda fit: (not fit.clear, fit.distance_mm)):
            self.everyone.append(newcomer := FaceTrack(next(self._ids), fit, time_s))
            newcomer.bystander = self.user is not None and time_s - self.user.seen_s < _PLACE_KEPT_S
            self.user = self.user or newcomer
        # Someone who has only been glimpsed, at the edge of the frame, stands in nobody's way.
        self.everyone.sort(key=lambda person: not (person.settled or person.fit.clear))
        self.everyone = [
            person
            for rank, person in enumerate(self.everyone)
            if time_s - person.seen_s < MEMORY_S or (hold and rank == 0)
        ]
        self._reorder(time_s, hold)
        self._pass_on_seat()

    def _identify(self, fits: Sequence[MeshFit], time_s: float) -> list[MeshFit]:
        """Give each face to its person, best match first, and return the faces of nobody known."""
        strangers = {fit: Appearance.of(fit) for fit in fits}
        pairs = [
            (*person.cost(fit, appearance, time_s), person, fit)
            for person in self.everyone
            for fit, appearance in strangers.items()
        ]
        matched = set()
        for _, possible, person, fit in sorted(pairs, key=lambda pair: pair[0]):
            if possible and fit in strangers and person not in matched:
                person.see(fit, strangers.pop(fit), time_s)
                matched.add(person)
        return list(strangers)

    def _reorder(self, time_s: float, hold: bool) -> None:
        for rank, person in list(enumerate(self.everyone)):
            further = [
                place
                for place in range(int(hold), rank)
                if person.fit.distance_mm < _CLEARLY_NEARER * self.everyone[place].fit.distance_mm
            ]
            if not (further and person.visible and person.fit.clear):
                person.nearer_since_s = None
            elif person.nearer_since_s is None:
                person.nearer_since_s = time_s
            elif time_s - person.nearer_since_s >= _TAKEOVER_S:
                self.everyone.insert(further[0], self.everyone.pop(rank))

    def _pass_on_seat(self) -> None:
        if not self.everyone or self.user is None:
            return
        main, seat = self.everyone[0], self.user.fit
        # Whoever was first in view may have been a poster or a passer-by, and not at the screen at all.
        never_seated = seat.distance_mm > _BACKGROUND_MM or not self.user.settled
        at_screen = not main.bystander or math.dist(main.fit.origin_mm, seat.origin_mm) < _SEAT_MM
        if never_seated or (at_screen and self.user not in self.everyone):
            self.user = main
