"""A user with known faults at a known screen, as the gaze model would report them. No picture is rendered."""

from dataclasses import dataclass, field, replace
from unittest import mock

import numpy as np

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.face.observation import Observation
from gazeline.gaze.estimate import Estimate
from gazeline.geometry.angles import angle_between_deg, head_rotation, to_angles_rad, to_direction, unit
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalisation import Normalisation
from gazeline.geometry.screen import Screen, facing_axes
from gazeline.procedures.runs import grid
from gazeline.procedures.steps import Run
from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracked, TrackedFace, Tracker

CAMERA = Camera.centred(640, 480, 600.0)
FRAME = Frame(0, None, np.full((480, 640, 3), 110, np.uint8), CAMERA)
CROP = np.full((128, 208, 3), 120, np.uint8)
DISPLAY = Display((1920, 1080), (480.0, 270.0), "desk")
SEAT_MM = np.array([0.0, 40.0, 600.0])


def screen_at(x_mm=0.0, y_mm=150.0, tilt_deg=0.0, size_px=DISPLAY.size_px, mirrored=False):
    """480 mm wide, with its centre this far from the camera along its own axes."""
    axes = facing_axes(mirrored) @ head_rotation(0, np.radians(tilt_deg))
    return Screen(size_px, np.array([x_mm, y_mm, 0]) @ axes, axes, 480 / size_px[0])


class Model:
    """Reads back the angles that `User` writes into a crop, plus a bias of its own."""

    name = device = "simulated"

    def __init__(self, fingerprint="first", bias_deg=0.0):
        self.fingerprint, self._bias_deg = fingerprint, bias_deg

    def estimate(self, observations):
        return [self._estimate(each) for each in observations]

    def _estimate(self, observation):
        yaw, pitch, left_yaw, openness = observation.crop.ravel()[:32].view(float)
        eyes = to_direction(np.radians(np.add([[yaw, pitch], [left_yaw, pitch]], self._bias_deg)))
        eyes = eyes @ observation.camera_to_crop
        return Estimate(unit(eyes.sum(0)), 3.0, eyes, np.full(2, 4.0), np.full(2, openness), np.zeros((2, 4)))

    def reset(self):
        pass


def simulated_tracker():
    """A real Tracker without its networks. Give it a User's observations."""
    with (
        mock.patch("gazeline.tracker.FaceFollower"),
        mock.patch("gazeline.gaze.loading.load_model", return_value=Model()),
    ):
        return Tracker("eye")


@dataclass
class User:
    screen: Screen = field(default_factory=screen_at)
    bias_deg: tuple = (2.0, -4.0)
    gain: tuple = (0.92, 0.82)
    """As with the real network, half of the shortfall is in the eye's turn in the head."""
    noise_deg: float = 0.5
    squint_deg: float = 0.0
    """How far the left eye wanders."""
    head_share: float = 0.0
    """How much of each look the head takes."""
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def look(self, point_px, origin_mm=SEAT_MM, turn_deg=(0, 0), openness=1.0, time_s=None):
        """The Observation, the Estimate and the true direction. No point: into the lens."""
        target_mm = np.zeros(3) if point_px is None else self.screen.to_camera_mm(np.array(point_px, float))
        direction, ahead = unit(target_mm - origin_mm), to_angles_rad(self.screen.centre_mm - origin_mm)
        head = head_rotation(*(ahead + self.head_share * (to_angles_rad(direction) - ahead) + np.radians(turn_deg)))
        to_crop = Normalisation.facing(CAMERA, origin_mm, head).camera_to_crop
        read_deg = np.degrees(to_angles_rad(to_crop @ direction)) * self.gain + self.bias_deg
        read_deg += np.degrees(to_angles_rad(to_crop @ -head[:, 2])) * np.subtract(1, self.gain) / 2
        read_deg += self.rng.normal(0, self.noise_deg, 2)
        crop = CROP.copy()
        crop.ravel()[:32].view(float)[:] = *read_deg, read_deg[0] + self.rng.normal(0, self.squint_deg), openness
        eyes_mm = origin_mm + np.outer([-31.5, 31.5], head[:, 0])
        observation = Observation(0, time_s, eyes_mm, head, to_crop, crop, np.zeros((4, 2)))
        return observation, Model().estimate([observation])[0], direction

    def shot(self, point_px, **how):
        observation, estimate, _ = self.look(point_px, **how)
        return Shot.at_lens(observation, estimate) if point_px is None else Shot(observation, estimate, None, point_px)

    def shots(self, count=9, lens=True):
        points_px = [tuple(place) for place in np.multiply(grid(count), self.screen.size_px)]
        return [self.shot(point_px) for point_px in points_px + [None] * lens]

    def errors(self, calibration, **how):
        """Mean error over the screen in pixels, and of the direction in degrees."""
        off_px, off_deg = [], []
        for point_px in np.random.default_rng(1).uniform(0.05, 0.95, (30, 2)) * self.screen.size_px:
            observation, estimate, direction = self.look(point_px, **how)
            gaze = calibration.apply(observation, estimate)
            off_px.append(np.nan if gaze.screen_px is None else np.linalg.norm(gaze.screen_px - point_px))
            off_deg.append(angle_between_deg(gaze.direction, direction))
        return np.mean(off_px), np.mean(off_deg)


class Sitter:
    """Answers a procedure's scenes frame by frame, as a person would: late, and with a blink now and then."""

    def __init__(self, user=None, rate_hz=15, reaction_s=0.3, aim=lambda scene, visit_s: scene.target_px):
        self.user, self.rate_hz, self.reaction_s, self.aim = user or User(), rate_hz, reaction_s, aim
        self.tracker = simulated_tracker()
        self.origin_mm, self.depth_mm, self.time_s = SEAT_MM, None, 0.0
        self.scenes = []
        self._since_s, self.point_px = 0.0, (960, 540)

    def answer(self, scene):
        self.time_s += 1 / self.rate_hz
        if not self.scenes or replace(scene, progress=0) != self.scenes[-1]:
            self.scenes.append(replace(scene, progress=0))
            self._since_s = self.time_s
        if scene.kind != "position" and (visit_s := self.time_s - self._since_s) >= self.reaction_s:
            self.point_px = self.aim(scene, visit_s)
        frame = replace(FRAME, time_s=self.time_s, depth_mm=self.depth_mm)
        if self.point_px == "away":
            return Tracked(frame, ())
        blinking = self.time_s % 3.1 < 0.15
        turn_deg = 12 * np.sin(np.array([2, 3]) * self.time_s) * (scene.kind == "head")
        point_px = (960, 4000) if blinking else self.point_px
        observation, estimate, _ = self.user.look(point_px, self.origin_mm, turn_deg, 1.0 - blinking, self.time_s)
        sample = GazeSample(frame=0, time_s=self.time_s, status="blink" if blinking else "ok")
        return Tracked(frame, (TrackedFace(observation, estimate, sample),))

    def sit_through(self, step, skip=lambda scene: False):
        run = Run(step)
        while run.result is None:
            assert self.time_s < 600, "the procedure never ends"
            run.feed(None if skip(run.scene) else self.answer(run.scene))
        return run.result


def profile_of(user=None, path=None, **fields):
    shots = tuple((user or User()).shots())
    name = path.stem if path else "test"
    return replace(Profile(name, shots, Model().fingerprint, CameraIdentity.of(FRAME), DISPLAY, path=path), **fields)
