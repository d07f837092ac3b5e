"""The calibration maintains itself: a click says where the user was looking.

Each click asks for a shift of the gaze. Clicks made while looking elsewhere ask for shifts of all sorts, and the
rest agree, so only the largest group that agrees is believed. Everything here stays in memory.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gazeline.calibration.fit import Calibration
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Shot, spread_out
from gazeline.tracker import TrackedFace

_MEMORY_S, _LOOK_S, _SPACING_S = 3.0, 0.5, 0.06
_LEAST_SHOTS, _MOST_SHOTS = 3, 6
_MOST_CLICKS, _LEAST_AGREEING = 14, 3
_AGREE_DEG, _MOST_SHIFT_DEG = 2.5, 10.0
_FADING = 0.88
"""The say of each click against the next, so that after a knock the newer ones soon win."""


@dataclass(frozen=True, eq=False)
class _Click:
    shots: tuple[Shot, ...]
    shift_deg: np.ndarray


class Upkeep:
    def __init__(self, use_drift: Callable[[Sequence[Shot]], None]) -> None:
        self._use_drift = use_drift
        self._calibration: Calibration | None = None
        self._faces: deque[tuple[float, TrackedFace]] = deque()
        self._look: list[TrackedFace] = []
        self._clicks: deque[_Click] = deque(maxlen=_MOST_CLICKS)
        self._believed: list[_Click] = []
        self._size_px = np.ones(2)
        self.frozen = False

    @property
    def clicks_in_use(self) -> int:
        return len(self._believed)

    def see(self, face: TrackedFace, calibration: Calibration) -> None:
        self._calibration, time_s = calibration, face.sample.time_s
        if time_s is None or face.sample.status != "ok":
            return
        while self._faces and not 0 <= time_s - self._faces[0][0] <= _MEMORY_S:
            self._faces.popleft()
        if not self._faces or time_s - self._faces[-1][0] >= _SPACING_S:
            self._faces.append((time_s, face))

    def aimed(self, time_s: float) -> None:
        self._look = [face for seen_s, face in self._faces if 0 < time_s - seen_s <= _LOOK_S]

    def clicked(self, share: np.ndarray) -> None:
        look, self._look, calibration = self._look, [], self._calibration
        if self.frozen or len(look) < _LEAST_SHOTS or not calibration or not calibration.screen:
            return
        self._size_px = np.array(calibration.screen.size_px)
        x_px, y_px = (share * self._size_px).tolist()
        faces = spread_out(look, _MOST_SHOTS)
        shots = tuple(Shot(face.observation, face.estimate, point_px=(x_px, y_px)) for face in faces)
        shift_deg = calibration.without_drift(shots).drift_deg
        if np.linalg.norm(shift_deg - calibration.drift_deg) > _MOST_SHIFT_DEG:
            return
        self._clicks.append(_Click(shots, shift_deg))
        if agreeing := _agreeing(list(self._clicks)):
            self._believed = agreeing
            self._use_drift([shot for click in agreeing for shot in click.shots])

    def undo(self) -> None:
        """Go back to the profile as it is stored."""
        if self._believed:
            self._use_drift(())
        self._calibration, self._look, self._believed = None, [], []
        self._faces.clear()
        self._clicks.clear()

    def kept_in(self, profile: Profile) -> Profile:
        """The profile with what has been learnt as its drift correction, in the pixels that it was made with."""
        if not self._believed or not profile.display:
            return profile
        scale = profile.display.size_px / self._size_px
        shots = (shot for click in self._believed for shot in click.shots)
        drift = (replace(shot, point_px=tuple((np.array(shot.point_px) * scale).tolist())) for shot in shots)
        return replace(profile, drift=tuple(drift))


def _agreeing(clicks: list[_Click]) -> list[_Click]:
    """The group that has the majority, if one has."""
    shifts_deg, say = np.array([click.shift_deg for click in clicks]), _FADING ** np.arange(len(clicks))[::-1]
    near = np.linalg.norm(shifts_deg[:, None] - shifts_deg, axis=-1) < _AGREE_DEG
    middle_deg = np.average(shifts_deg, 0, say * near[(near @ say).argmax()])
    agree = np.linalg.norm(shifts_deg - middle_deg, axis=-1) < _AGREE_DEG
    if agree.sum() < _LEAST_AGREEING or say @ agree <= say.sum() / 2:
        return []
    return [click for click, agrees in zip(clicks, agree, strict=True) if agrees]
