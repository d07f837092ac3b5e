"""When a search for faces is worth its cost, which is that of several frames of following one."""

import math

from gazeline.face.people import People
from gazeline.face.track import MEMORY_S

_EVERY_S, _SEATED_EVERY_S = 0.35, 2.0
_LATE_FRAME = 1.5
_ARRIVAL_SHARE = 0.008
"""How much of a picture changes from one frame to the next if a face may have come."""
_MOST_IN_VAIN = 8


class SearchSchedule:
    def __init__(self) -> None:
        self._searched_s = -math.inf
        self._in_vain = 0
        """Searches since a face was last seen, or the picture last rested."""

    def is_due(self, people: People, time_s: float, step_s: float, calm: bool) -> bool:
        """Now and then, and as a last look for someone who is about to be forgotten.

        No face can displace a seated user. So while it is `calm` around them, a search only learns who stands by.
        """
        every_s = _SEATED_EVERY_S if calm and people.seat.plainly_taken else _EVERY_S
        away_s = max((time_s - person.seen_s for person in people.everyone if not person.visible), default=0)
        return time_s - self._searched_s >= every_s or away_s + _LATE_FRAME * step_s > MEMORY_S

    def is_arrival(self, abrupt_share: float, expected: bool) -> bool:
        """Whether to search a faceless picture that has changed. Lasting motion, such as a pan, is soon let be."""
        return abrupt_share > _ARRIVAL_SHARE and self._in_vain < (_MOST_IN_VAIN if expected else 1)

    def searched(self, time_s: float, abrupt_share: float, found: bool) -> None:
        self._searched_s = time_s
        self._in_vain = 0 if found or abrupt_share <= _ARRIVAL_SHARE else self._in_vain + 1
