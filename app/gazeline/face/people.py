"""Who is who, and who comes first."""

import itertools
from collections.abc import Sequence

from gazeline.face.appearance import Appearance
from gazeline.face.fit import MeshFit
from gazeline.face.seat import Seat
from gazeline.face.track import MEMORY_S, FaceTrack

_PLACE_KEPT_S = 0.4
_CLEARLY_NEARER, _TAKEOVER_S = 0.85, 1.0


class People:
    """Everyone seen lately, in order: the user first, and newcomers last until they have been nearer for a second."""

    def __init__(self) -> None:
        self.everyone: list[FaceTrack] = []
        self.seat = Seat()
        self._ids = itertools.count()

    def first(self, count: int, time_s: float) -> list[FaceTrack]:
        """Those who have a place in the output. Someone lost keeps theirs for a moment."""
        return [person for person in self.everyone if person.visible or time_s < person.place_kept_until_s][:count]

    def forget(self, time_s: float) -> None:
        """Those who have been away too long."""
        self.everyone = [person for person in self.everyone if time_s - person.seen_s <= MEMORY_S]

    def update(
        self, fits: Sequence[MeshFit], sought: Sequence[FaceTrack], time_s: float, appeared: Sequence[MeshFit]
    ) -> None:
        """Take in one frame's faces, which must all be different. Of the `sought`, any not among them is lost.

        Faces that have just `appeared`, as after a cut, stood beside nobody, and wait for nobody.
        """
        for person in sought:
            person.visible = False
            if not person.misses:
                person.place_kept_until_s = person.seen_s + _PLACE_KEPT_S
            person.misses += 1
        for fit in sorted(self._identify(fits, time_s), key=lambda fit: (not fit.clear, fit.distance_mm)):
            self.everyone.append(FaceTrack(next(self._ids), fit, time_s))
        user = self.seat.user if self.seat.held else None
        for person in self.everyone:
            if user and person is not user and person.visible:
                lingered = time_s < user.place_kept_until_s and person.fit not in appeared
                person.bystander |= user.visible or lingered
        for person in self.everyone:
            covered = any(person.fit.overlaps(fit) for fit in fits if fit is not person.fit)
            if person.seen_s == time_s or person.misses == 1:
                person.hidden = covered
            if not person.visible and (appeared or covered):
                person.place_kept_until_s = time_s
        # Someone who has only been glimpsed, at the edge of the frame, stands in nobody's way.
        self.everyone.sort(key=lambda person: not (person.settled or person.fit.clear))
        self._reorder(time_s)

    def assign_seat(self, time_s: float, reach_mm: float, confirmed_id: int | None) -> None:
        self.seat.update(self.everyone, time_s, reach_mm, confirmed_id)
        self.everyone.sort(key=lambda person: person is not self.seat.user)

    def _identify(self, fits: Sequence[MeshFit], time_s: float) -> list[MeshFit]:
        """Give each face to its person, best match first, and return the faces of nobody known."""
        carried = {fit.sighting: fit for fit in fits if fit.carried_frames}
        matched = {person for person in self.everyone if person.fit.sighting in carried}
        for person in matched:
            person.see(carried.pop(person.fit.sighting), None, time_s)
        strangers = {fit: Appearance.of(fit) for fit in fits if not fit.carried_frames}
        pairs = [
            (*person.cost(fit, appearance, time_s), person, fit)
            for person in self.everyone
            for fit, appearance in strangers.items()
        ]
        for _, possible, person, fit in sorted(pairs, key=lambda pair: pair[0]):
            if possible and fit in strangers and person not in matched:
                person.see(fit, strangers.pop(fit), time_s)
                matched.add(person)
        return list(strangers)

    def _reorder(self, time_s: float) -> None:
        for rank, person in list(enumerate(self.everyone)):
            further = [
                place
                for place in range(int(self.seat.held), rank)
                if person.fit.distance_mm < _CLEARLY_NEARER * self.everyone[place].fit.distance_mm
            ]
            if not (further and person.visible and person.fit.clear):
                person.nearer_since_s = None
            elif person.nearer_since_s is None:
                person.nearer_since_s = time_s
            elif time_s - person.nearer_since_s >= _TAKEOVER_S:
                self.everyone.insert(further[0], self.everyone.pop(rank))
