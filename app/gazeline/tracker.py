"""Frame to GazeSamples: observe, estimate, apply the profile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.choice import ProfileChoice, Scope
from gazeline.calibration.correction import Correction, Setup
from gazeline.calibration.fit import Gaze
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.calibration.trust import Trust
from gazeline.face.follower import FaceFollower
from gazeline.face.observation import Observation
from gazeline.face.seat import LEANING_BACK, REACH_MM
from gazeline.gaze.estimate import Estimate, GazeModel
from gazeline.gaze.lids import LidWatcher
from gazeline.gaze.loading import ModelChoice
from gazeline.gaze.smoothing import Smoother
from gazeline.gaze.status import UNSURE_DEG, status_of
from gazeline.geometry.angles import head_angles_rad
from gazeline.sample import GazeSample, Status
from gazeline.sources.frame import Frame
from gazeline.sources.source import Source

_BY_HEAD_DEG = 25.0
"""The error of the head's direction as the gaze of a face in profile, whose eyes cannot be read."""


@dataclass(frozen=True, eq=False)
class TrackedFace:
    observation: Observation
    estimate: Estimate
    sample: GazeSample


@dataclass(frozen=True, eq=False)
class Tracked:
    """One frame, the faces in it with the user first, and what they were tracked with."""

    frame: Frame
    faces: tuple[TrackedFace, ...]
    model: GazeModel | None = None
    correction: Correction | None = None
    smoothing: float = 0.0
    user_id: int | None = None
    """The face_id of whoever has the seat, in view or not. A profile applies to them alone."""
    needs_check: bool = False
    """The profile may not suit them: they took an empty seat, or the camera moved, and no check has passed since."""

    @property
    def samples(self) -> tuple[GazeSample, ...]:
        """The frame's rows of the CSV: one for each face, or one `no_face` row."""
        return tuple(face.sample for face in self.faces) or (
            GazeSample(frame=self.frame.index, time_s=self.frame.time_s, file=self.frame.file),
        )

    def smoothed(self, smoother: Smoother) -> Self:
        return replace(self, faces=tuple(replace(face, sample=smoother.smooth(face.sample)) for face in self.faces))


@dataclass(frozen=True)
class TrackerOptions:
    """The options of a Tracker and their defaults, for the command line and Python alike."""

    model: str | Path = "auto"
    device: str = "auto"
    threads: int = 1
    max_faces: int = 1
    smoothing: float = 0.0
    profile: str | Path | Profile | None = None


class Tracker:
    """Takes the fields of TrackerOptions. Give it one source's frames in order, from one thread; set it from any."""

    def __init__(self, *values: Any, **named: Any) -> None:
        options = TrackerOptions(*values, **named)
        if isinstance(profile := options.profile, str | Path):
            from gazeline.calibration.store import load_profile

            profile = load_profile(profile)
        self._follower = FaceFollower(options.max_faces, options.threads)
        self._smoother = Smoother(options.smoothing)
        self._lids, self._trust = LidWatcher(), Trust()
        self._source: Source | None = None
        self._models = ModelChoice(options.model, options.device, options.threads)
        self.profile = profile
        self.camera_name = ""
        """Of the live camera that frames come from. Only its name tells it from another of the same size."""
        self.displays: tuple[Display, ...] | None = None
        """The connected monitors, where they are known."""

    def begin(self, source: Source) -> None:
        """Get ready for a source's frames. A camera that was lost and is back goes on counting its faces."""
        if not (source.live and source.name == self.camera_name):
            self.reset()
        self.camera_name, self._source = source.name if source.live else "", source

    def track(self, frame: Frame) -> Tracked:
        return self.from_observations(*self.observe(frame))

    def observe(self, frame: Frame) -> tuple[Frame, list[Observation]]:
        """The face stage, which may run ahead on a thread of its own. The frame may gain the profile's lens."""
        choice = self._applied()
        self._follower.reach_mm = max(REACH_MM, LEANING_BACK * choice.distance_mm if choice else 0)
        if choice:
            frame = choice.profile.camera.lent_to(frame, self.camera_name)
        return frame, self._follower.observe(frame)

    def prepare(self, observations: Sequence[Observation]) -> None:
        """The faces of the next few frames, which a model may estimate together in less time."""
        self.model.prepare(observations)

    def from_observations(
        self, frame: Frame, observations: Sequence[Observation], setup: Setup | None = None
    ) -> Tracked:
        """The steps after the face stage. The profile applies to no onlooker."""
        model, trust, choice, faces = self._models.for_frame(frame), self._trust, self._applied(), []
        trust.update(frame, observations, watch_camera=choice is not None and setup is None)
        correction = choice.correction(model, setup or self.setup(frame), trust.user_id) if choice else None
        needs_check = correction is not None and trust.needs_check
        doubted = needs_check or (correction is not None and correction.other_camera)
        for observation, estimate in zip(observations, model.estimate(observations), strict=True):
            calibration = correction.calibration if correction and not observation.onlooker else None
            eye = calibration.eye if calibration else "both"
            gaze = calibration.apply(observation, estimate) if calibration else None
            readable_deg = gaze.readable_deg if gaze and not doubted else 0.0
            lids = self._lids.read(observation, estimate, eye, readable_deg)
            status = status_of(observation, estimate, eye, lids, readable_deg)
            sample = _head_sample(frame, observation, status, lids.openness)
            if calibration and (screen := calibration.screen):
                sample = replace(sample, screen_width_px=screen.size_px[0], screen_height_px=screen.size_px[1])
            faces.append(TrackedFace(observation, estimate, _with_gaze(sample, observation, estimate, gaze, doubted)))
        tracked = Tracked(frame, tuple(faces), model, correction, self.smoothing, trust.user_id, needs_check)
        return tracked.smoothed(self._smoother) if tracked.smoothing else tracked

    def check_passed(self, face_id: int | None) -> None:
        """That face has looked at a known point, and the profile put its gaze there."""
        if face_id is not None:
            self._trust.check_passed(face_id)
            self._follower.confirmed_id = face_id

    def use_drift(self, shots: Sequence[Shot]) -> None:
        """Shift the gaze so that these shots land on their points, until the user or the profile changes."""
        if choice := self._choice:
            choice.use_drift(shots)

    def _applied(self) -> ProfileChoice | None:
        choice = self._choice
        return choice if choice and choice.applies_to(self._source) else None

    def setup(self, frame: Frame) -> Setup:
        return Setup(CameraIdentity.of(frame, self.camera_name), self.displays)

    def reset(self) -> None:
        """Forget earlier frames, after a cut or a seek."""
        self._follower.reset()
        self._smoother.reset()
        self._lids, self._trust = LidWatcher(), Trust()
        self._models.reset()

    def use_model(self, model: str | Path) -> None:
        """Change the model, keeping faces and profile. If it cannot be loaded, nothing changes."""
        self._models = ModelChoice(model, self._models.device, self._models.threads)

    @property
    def model(self) -> GazeModel:
        """The model in use."""
        return self._models.current

    @property
    def model_choice(self) -> str | Path:
        """The model as it was asked for, such as "auto"."""
        return self._models.name_or_dir

    @property
    def profile(self) -> Profile | None:
        """The one that is chosen. A result's `correction` tells whether it was applied."""
        return choice.profile if (choice := self._choice) else None

    @profile.setter
    def profile(self, profile: Profile | None) -> None:
        self.use_profile(profile)

    def use_profile(self, profile: Profile | None, scope: Scope | None = None) -> None:
        """Choose a profile for every source, or only for those that `scope` accepts."""
        self._choice = ProfileChoice(profile, scope) if profile else None

    @property
    def smoothing(self) -> float:
        return self._smoother.amount

    @smoothing.setter
    def smoothing(self, amount: float) -> None:
        self._smoother.amount = amount

    @property
    def max_faces(self) -> int:
        return self._follower.max_faces

    @max_faces.setter
    def max_faces(self, count: int) -> None:
        self._follower.max_faces = count


def _head_sample(frame: Frame, observation: Observation, status: Status, openness: np.ndarray) -> GazeSample:
    origin_mm = observation.origin_mm
    x_mm, y_mm, z_mm = origin_mm.tolist()
    x_px, y_px = frame.camera.project(origin_mm[None])[0].tolist()
    yaw_deg, pitch_deg, roll_deg = np.degrees(head_angles_rad(observation.head_to_camera)).tolist()
    right_openness, left_openness = openness.tolist()
    return GazeSample(
        frame=frame.index,
        time_s=frame.time_s,
        file=frame.file,
        face_id=observation.face_id,
        status=status,
        origin_x_mm=x_mm,
        origin_y_mm=y_mm,
        origin_z_mm=z_mm,
        origin_x_px=x_px,
        origin_y_px=y_px,
        head_yaw_deg=yaw_deg,
        head_pitch_deg=pitch_deg,
        head_roll_deg=roll_deg,
        left_openness=left_openness,
        right_openness=right_openness,
    )


def _with_gaze(
    sample: GazeSample, observation: Observation, estimate: Estimate, gaze: Gaze | None, doubted: bool
) -> GazeSample:
    direction, uncertainty_deg, screen_px = estimate.direction, estimate.uncertainty_deg, None
    if gaze:
        direction, uncertainty_deg, screen_px = gaze.direction, gaze.uncertainty_deg, gaze.screen_px
        if doubted:
            uncertainty_deg = max(uncertainty_deg, estimate.uncertainty_deg)
    if observation.side_on:
        direction, uncertainty_deg, screen_px = -observation.head_to_camera[:, 2], _BY_HEAD_DEG, None
    if sample.status == "blink":
        return sample
    if sample.status == "unsure":
        uncertainty_deg = max(uncertainty_deg, UNSURE_DEG)
    return sample.looking(direction, screen_px, uncertainty_deg)
