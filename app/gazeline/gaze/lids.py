"""How open the eyes are, and which frames belong to a blink.

In one picture a lid on its way down looks like a look down, and is read as one. Only time tells them apart: a blink
shuts the eye, or comes straight back up. So a fall is doubted until it stops, and is a blink once it does either.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from gazeline.face.observation import Observation
from gazeline.gaze.estimate import SIDES, Estimate

SHUT_OPENNESS = 0.25
READABLE_DEG = 10.0
"""An eye whose gaze is known better than this is not shut, however narrow it is."""
OPEN_GAP_MM = 7.5
"""Counts as fully open in a still, and until a face has shown its own usual gap."""

_FIRST_MEMORY_S, _LONGEST_MEMORY_S = 0.2, 20.0
_TIGHTLY_SHUT, _HALF_OPEN = 0.12, 0.5
_LOWERED, _LOWERED_WEIGHT = 0.8, 0.05
_LONGEST_PAUSE_S = 2.0
_FALL_S, _TURN_S, _DEEP_S, _STILL_S, _REOPENING_S = 0.2, 0.4, 0.2, 0.12, 0.5
# These are shares of the gap before a fall.
_SLIPPED, _RISEN, _FALLEN, _DEEP, _SEEMS_SHUT = 0.88, 0.88, 0.78, 0.6, 0.35
_MOVING, _TURNED = 0.05, 0.12

Phase = Literal["steady", "falling", "blink"]


@dataclass(frozen=True, eq=False)
class Lids:
    openness: np.ndarray
    """(2,): the gap between each eye's lids, as a share of that person's usual gap. At most 1."""
    phase: Phase = "steady"


@dataclass
class _Dip:
    """Lids that have fallen quickly. Gaps are shares of the one before the fall."""

    start_s: float
    before: float
    moved_s: float
    shut_s: float
    """When they were last shut, or else began to fall."""
    gap: float = 1.0
    lowest: float = 1.0
    blink: bool = False

    def phase(self, time_s: float, gap: float, shut: bool, readable: bool) -> Phase | None:
        """None once it is over."""
        age_s = time_s - self.start_s
        moving = abs(gap - self.gap) > _MOVING and time_s - self.shut_s < _REOPENING_S  # Later, it is noise.
        self.gap, self.lowest = gap, min(self.lowest, gap)
        # Real lids often seem a third open when they are shut.
        shut = shut or (gap < _SEEMS_SHUT and not readable)
        came_back = age_s < _TURN_S and self.lowest < _DEEP and gap - self.lowest > _TURNED
        self.blink = self.blink or shut or came_back
        self.shut_s = time_s if shut else self.shut_s
        if shut or moving:
            self.moved_s = time_s
        elif gap > _RISEN or time_s - self.moved_s > (_STILL_S if self.blink else _TURN_S):
            return None
        if self.blink:
            return "blink"
        return "falling" if moving or (age_s < _DEEP_S and gap < _DEEP) else "steady"


@dataclass
class _Face:
    usual_mm: np.ndarray
    seen_s: float
    memory_s: float = _FIRST_MEMORY_S
    recent: deque[tuple[float, float]] = field(default_factory=deque)
    dip: _Dip | None = None

    def phase(self, time_s: float, gap: float, shut: bool, readable: bool) -> Phase:
        while len(self.recent) > 1 and time_s - self.recent[0][0] > _FALL_S:
            self.recent.popleft()
        before = max((gap for _, gap in self.recent), default=0)
        slipped = bool(self.recent) and gap < _SLIPPED * self.recent[-1][1]
        self.recent.append((time_s, gap))
        if self.dip is None and gap < _FALLEN * before and before > SHUT_OPENNESS:
            self.dip = _Dip(time_s, before, time_s, time_s)
        if self.dip and (phase := self.dip.phase(time_s, gap / self.dip.before, shut, readable)):
            return phase
        self.dip = None
        return "falling" if slipped else "steady"

    def learn(self, time_s: float, gaps_mm: np.ndarray, phase: Phase) -> None:
        """Lowered lids count for little, so that neither a look down nor drowsiness soon becomes the usual."""
        lowered = gaps_mm.sum() < _LOWERED * self.usual_mm.sum()
        weight_s = (time_s - self.seen_s) * (phase == "steady") * (_LOWERED_WEIGHT if lowered else 1)
        self.usual_mm = self.usual_mm + (gaps_mm - self.usual_mm) * weight_s / (self.memory_s + weight_s)
        self.memory_s, self.seen_s = min(self.memory_s + weight_s, _LONGEST_MEMORY_S), time_s


class LidWatcher:
    """Give it each face's frames in order."""

    def __init__(self) -> None:
        self._faces: dict[int, _Face] = {}

    def read(self, observation: Observation, estimate: Estimate, eye: str = "both", readable_deg: float = 0.0) -> Lids:
        """`eye` and `readable_deg` are as for `status_of`."""
        # Models from version 0.1.0 do not give their lids. The mesh's are second best: they seldom quite meet.
        gaps_mm = observation.lid_gaps_mm if estimate.lid_gaps_mm is None else estimate.lid_gaps_mm
        if gaps_mm is None:
            return Lids(estimate.openness)
        gaps_mm, time_s = gaps_mm.clip(0), observation.time_s
        face = _Face(np.maximum(gaps_mm, OPEN_GAP_MM), time_s or 0.0)
        if time_s is not None:
            self._faces = {
                key: each for key, each in self._faces.items() if 0 <= time_s - each.seen_s < _LONGEST_PAUSE_S
            }
            face = self._faces.setdefault(observation.face_id, face)
        shares = gaps_mm / face.usual_mm
        floor = np.where(estimate.eye_uncertainty_deg < READABLE_DEG, SHUT_OPENNESS, 0)
        openness = np.minimum(shares.clip(floor, 1), np.where(estimate.openness < SHUT_OPENNESS, estimate.openness, 1))
        if time_s is None:
            return Lids(openness)
        sides = SIDES[eye]
        # An eye in shadow may seem half open when it is shut. In a wink the other eye stays wider than that.
        least, most = min(used := openness[sides].tolist()), max(used)
        shut = most < SHUT_OPENNESS or (least < _TIGHTLY_SHUT and most < _HALF_OPEN)
        readable = min(estimate.eye_uncertainty_deg[sides].tolist()) < max(READABLE_DEG, readable_deg)
        phase = face.phase(time_s, max(shares[sides].tolist()), shut, readable)
        face.learn(time_s, gaps_mm, phase)
        return Lids(openness, phase)
