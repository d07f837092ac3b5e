"""The calibration maintains itself: a click says where the user was looking.

Each click asks for a shift of the gaze. Clicks made while looking elsewhere ask for shifts of all sorts, and the
rest agree, so only the largest group that agrees is believed. Everything here stays in memory.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gazeline.calibration.fit import Calibration
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Shot
from gazeline.tracker import TrackedFace

_MEMORY_S, _LOOK_S, _SPACING_S = 3.0, 0.6, 0.03
_SHOTS_PER_CLICK = 3
_STRAY_FRAME_DEG = 5.0
_STANDARD_ERRORS = 2.5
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
        self._size_px, self._stored_deg = np.ones(2), np.zeros(2)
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
        if self.frozen or len(look) < _SHOTS_PER_CLICK or not calibration or not calibration.screen:
            return
        self._size_px = np.array(calibration.screen.size_px)
        x_px, y_px = (share * self._size_px).tolist()
        click = _click_of([Shot(face.observation, face.estimate, point_px=(x_px, y_px)) for face in look], calibration)
        if np.linalg.norm(click.shift_deg - calibration.drift_deg) > _MOST_SHIFT_DEG:
            return
        if not self._clicks:
            self._stored_deg = calibration.drift_deg
        self._clicks.append(click)
        if agreeing := _agreeing(list(self._clicks)):
            # A good calibration is left alone: a shift that noise could explain would only add that noise.
            shifts_deg = np.array([click.shift_deg for click in agreeing]) - self._stored_deg
            error_deg = math.sqrt(shifts_deg.var(0, ddof=1).sum() / len(agreeing))
            self._believed = agreeing if np.linalg.norm(shifts_deg.mean(0)) > _STANDARD_ERRORS * error_deg else []
            self._use_drift([shot for click in self._believed for shot in click.shots])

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


def _click_of(shots: list[Shot], calibration: Calibration) -> _Click:
    """All the frames of the look give its shift, and the most typical few stand for it."""
    shifts_deg = np.array([calibration.without_drift([shot]).drift_deg for shot in shots])
    apart_deg = np.linalg.norm(shifts_deg - np.median(shifts_deg, 0), axis=1)
    shift_deg = shifts_deg[apart_deg <= max(_STRAY_FRAME_DEG, apart_deg.min())].mean(0)
    typical = np.linalg.norm(shifts_deg - shift_deg, axis=1).argsort()[:_SHOTS_PER_CLICK]
    return _Click(tuple(shots[index] for index in typical), shift_deg)


def _agreeing(clicks: list[_Click]) -> list[_Click]:
    """The group that has the majority, if one has."""
    shifts_deg, say = np.array([click.shift_deg for click in clicks]), _FADING ** np.arange(len(clicks))[::-1]
    near = np.linalg.norm(shifts_deg[:, None] - shifts_deg, axis=-1) < _AGREE_DEG
    middle_deg = np.average(shifts_deg, 0, say * near[(near @ say).argmax()])
    agree = np.linalg.norm(shifts_deg - middle_deg, axis=-1) < _AGREE_DEG
    if agree.sum() < _LEAST_AGREEING or say @ agree <= say.sum() / 2:
        return []
    return [click for click, agrees in zip(clicks, agree, strict=True) if agrees]
