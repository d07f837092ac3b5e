"""The profile that a tracker has been given, and what changes about it while frames come."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gazeline.calibration.correction import Correction, Corrector, Setup
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Shot
from gazeline.gaze.estimate import GazeModel
from gazeline.sources.source import Source

Scope = Callable[[Profile, Source], bool]
"""Whether a profile is meant for a source."""


class ProfileChoice:
    """`use_drift` is for any thread, and the rest for the one that tracks."""

    def __init__(self, profile: Profile, scope: Scope | None) -> None:
        self.profile, self.distance_mm = profile, profile.distance_mm
        self._scope, self._corrector = scope, Corrector(profile)
        self._verdict: tuple[Source | None, bool] = None, True
        self._latest: tuple[Correction, int | None] | None = None
        self._drift: tuple[tuple[Correction, int | None], Correction] | None = None

    def applies_to(self, source: Source | None) -> bool:
        if self._scope and source and source is not self._verdict[0]:
            self._verdict = source, self._scope(self.profile, source)
        return self._verdict[1]

    def correction(self, model: GazeModel, setup: Setup, user_id: int | None) -> Correction:
        self._latest = latest = self._corrector.correction(model, setup), user_id
        drift = self._drift
        return drift[1] if drift and drift[0] == latest else latest[0]

    def use_drift(self, shots: Sequence[Shot]) -> None:
        latest, drift = self._latest, None
        if shots and latest and (calibration := latest[0].calibration).screen:
            drift = latest, replace(latest[0], calibration=calibration.without_drift(shots))
        self._drift = drift
