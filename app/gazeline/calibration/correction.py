"""From a stored profile to the correction for one model and one set-up."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gazeline.calibration.camera_identity import CameraIdentity, same_shape
from gazeline.calibration.fit import Calibration, fit
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.gaze.estimate import GazeModel

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Setup:
    """The hardware in use. What is not known is None, and is taken to be as the profile has it."""

    camera: CameraIdentity | None = None
    displays: tuple[Display, ...] | None = None

    def display_for(self, profile: Profile) -> Display | None:
        """The monitor that stands for the profile's own, if one is connected."""
        if (own := profile.display) is None or self.displays is None:
            return own
        # A profile fitted to a labelled folder knows its screen by size alone.
        named = (each for each in self.displays if own.name in ("", each.name))
        fitting = (each for each in named if same_shape(each.size_px, own.size_px))
        return min(fitting, key=lambda each: each.size_px != own.size_px, default=None)

    def misfit(self, profile: Profile) -> str | None:
        """Why the screen's fit does not hold here, if it does not."""
        if (own := profile.display) and not self.display_for(profile):
            return "its screen ({}) is not connected".format("{} {}×{}".format(own.name, *own.size_px).strip())
        return self.camera_difference(profile)

    def camera_difference(self, profile: Profile) -> str | None:
        return profile.camera.difference(self.camera) if self.camera else None


def complaint(profile: Profile, misfit: str) -> str:
    return f"Profile {profile.name} gives no screen point: {misfit}. Calibrate again for this set-up."


@dataclass(frozen=True, eq=False)
class Correction:
    profile: Profile
    """With this model's Estimates in its shots."""
    calibration: Calibration
    display: Display | None
    misfit: str | None
    """Why the screen's fit does not hold. The gaze is then corrected, but has no screen point."""
    other_camera: bool = False
    """The frames are not from the profile's camera, so they may well show someone else."""


class Corrector:
    """Makes one profile's Corrections, each once. For one thread."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._made: dict[tuple, Correction] = {}

    def correction(self, model: GazeModel, setup: Setup) -> Correction:
        display, misfit = setup.display_for(self.profile), setup.misfit(self.profile)
        other_camera = bool(misfit and setup.camera_difference(self.profile))
        if (key := (model.fingerprint, display, misfit, other_camera)) not in self._made:
            earlier = (each.profile for each in self._made.values() if each.profile.fingerprint == model.fingerprint)
            profile = _for_model(next(earlier, self.profile), model)
            calibration = calibration_of(profile)
            if misfit:
                _log.warning(complaint(profile, misfit))
                calibration = replace(calibration, screen=None)
            elif display and setup.displays:
                calibration = calibration.at_resolution(display.size_px)
            self._made[key] = Correction(profile, calibration, display, misfit, other_camera)
        return self._made[key]


def calibration_of(profile: Profile) -> Calibration:
    """The fit for the model and set-up that the profile was made with."""
    calibration = fit(profile.shots, profile.display, profile.eye, profile.borrowed_screen)
    return calibration.without_drift(profile.drift) if profile.drift else calibration


def _for_model(profile: Profile, model: GazeModel) -> Profile:
    """Estimated afresh from its pictures, if the weights are not the ones it was made with."""
    if model.fingerprint == profile.fingerprint:
        return profile
    shots, drift = _estimated(profile.shots, model), _estimated(profile.drift, model)
    return replace(profile, shots=shots, drift=drift, fingerprint=model.fingerprint, validation=None)


def _estimated(shots: Sequence[Shot], model: GazeModel) -> tuple[Shot, ...]:
    # As stills of no tracked face, so that a model with memory neither uses it nor loses it.
    stills = [replace(shot.observation, time_s=None, face_id=-1) for shot in shots]
    return tuple(replace(shot, estimate=model.estimate([still])[0]) for shot, still in zip(shots, stills, strict=True))
