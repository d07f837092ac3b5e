"""Still targets against a moving one: the error after each, and the time that each takes.

    python -m benchmarks accuracy moving-target [--assets DATA] [--users N] [--rate HZ]

Users go through the dialog's own steps, with an eye that lags and catches up in jumps. With --assets they are
rendered and tracked, at about 25 CPU-seconds each. Without, the model's readings are simulated.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from tests.calibration.simulation import FRAME, User, simulated_tracker
from tests.procedures.eye import Eye

from benchmarks.accuracy.calibration import CAMERA, SCREEN_PX, SIZE_PX, screen_of
from gazeline.calibration.correction import calibration_of
from gazeline.calibration.shots import Display
from gazeline.geometry.angles import angle_between_deg, head_rotation, to_angles_rad
from gazeline.geometry.screen import Screen
from gazeline.procedures import runs
from gazeline.procedures.steps import Run
from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracked, TrackedFace, Tracker

HEAD_TURNS_DEG = [(12, 0), (6, 0), (-6, 0), (-12, 0), (0, 0), (0, 7), (0, -7)]
TEST_POINTS = 20
NOISY_COPIES = 3

Point = tuple[float, float]
Film = Callable[[Point, Point], tuple[TrackedFace, ...]]
"""What the tracker makes of a look at a point, with the head turned by so much."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--assets", type=Path, help="the renderer's assets")
    parser.add_argument("--users", type=int, default=8)
    parser.add_argument("--rate", type=int, default=10, help="frames a second")
    arguments = parser.parse_args()
    tracker = Tracker() if arguments.assets else simulated_tracker()
    found = []
    for user in range(arguments.users):
        screen, rng = screen_of(user), np.random.default_rng([7, user])
        seat_mm = np.array([0, 20, 400 + 0.4 * screen.size_mm[0]]) + rng.normal(0, 20, 3)
        head_share = rng.uniform(0.15, 0.4) * (user % 2)
        if arguments.assets:
            film = rendered(arguments.assets, tracker, user, screen, seat_mm, head_share)
        else:
            film = simulated(rng, screen, seat_mm, head_share)
        found.append([measure(film, tracker, user, seat_mm, moving, arguments.rate) for moving in (False, True)])
        print("user {}: still {:.2f}° in {:.1f} s, moving {:.2f}° in {:.1f} s".format(user, *np.ravel(found[-1])))
    print("mean: still {:.2f}° in {:.1f} s, moving {:.2f}° in {:.1f} s".format(*np.mean(found, 0).ravel()))
    gains_deg = np.array([still[0] - moving[0] for still, moving in found])
    spread_deg = gains_deg.std(ddof=1) / np.sqrt(len(found))
    print(f"moving is better by {gains_deg.mean():.2f}° ± {spread_deg:.2f}° (standard error),", end=" ")
    print(f"and for {(gains_deg > 0).sum()} of {len(found)} users")


def measure(film: Film, tracker: Tracker, user: int, seat_mm: np.ndarray, moving: bool, rate_hz: int) -> Point:
    """The mean error on fresh points, and the seconds that the targets took."""
    screen, rng = screen_of(user), np.random.default_rng([8, user])
    lens_px = (SCREEN_PX[0] / 2, -12 / screen.mm_per_px)
    eye = Eye(rng, np.radians(seat_mm[2]) / screen.mm_per_px, lens_px)
    run = Run(runs.calibrate(Display(SCREEN_PX, tuple(screen.size_mm)), runs.Plan(moving=moving), tracker))
    taken_s = 0.0
    while run.result is None:
        gaze_px, stage = eye.answer(run.scene, 1 / rate_hz, lens_px), run.scene.stage
        taken_s += (stage.number == 1) / rate_hz
        turn_deg = HEAD_TURNS_DEG[int(eye.time_s * 2) % len(HEAD_TURNS_DEG)] if run.scene.kind == "head" else (0, 0)
        blinking = eye.time_s % 3.7 < 0.15
        faces = () if blinking and stage.number else film(gaze_px, turn_deg)
        run.feed(Tracked(replace(FRAME, time_s=eye.time_s), faces))
    calibration, errors_deg = calibration_of(run.result.profile), []
    for point_px in np.random.default_rng([9, user]).uniform(0.05, 0.95, (TEST_POINTS, 2)) * SCREEN_PX:
        for face in film(tuple(point_px), (0, 0)):
            points_px = np.array([calibration.apply(face.observation, face.estimate).screen_px, point_px])
            errors_deg.append(angle_between_deg(*screen.to_camera_mm(points_px) - seat_mm))
    return float(np.mean(errors_deg)), taken_s


def simulated(rng: np.random.Generator, screen: Screen, seat_mm: np.ndarray, head_share: float) -> Film:
    bias_deg, gain = rng.normal(0, (2, 4)), 1 - abs(rng.normal(0, (0.1, 0.17)))
    user = User(screen, bias_deg, gain, rng.uniform(0.4, 1.2), head_share=head_share, rng=rng)
    return lambda point_px, turn_deg: (
        TrackedFace(*user.look(point_px, seat_mm, turn_deg)[:2], GazeSample(frame=0, status="ok")),
    )


def rendered(path: Path, tracker: Tracker, user: int, screen: Screen, seat_mm: np.ndarray, head_share: float) -> Film:
    """A resting eye is rendered once, and tracked with a few kinds of noise."""
    from gazeline_training.synthesis.person import random_person
    from gazeline_training.synthesis.pose import Pose
    from gazeline_training.synthesis.room import plain_room
    from gazeline_training.synthesis.sensor import webcam_faults

    (assets, renderer), rng = _renderer(path), np.random.default_rng([4, user])
    person, room = random_person(assets, rng, glasses=user % 4 == 3), plain_room(assets, user)
    calls, frames = count(), count()
    tracker.reset()

    @cache
    def picture(point_px: Point, turn_deg: Point) -> np.ndarray:
        target_mm = screen.to_camera_mm(np.array(point_px))
        ahead, aim = (to_angles_rad(point - seat_mm) for point in (screen.centre_mm / 2, target_mm))
        head = head_rotation(*ahead + head_share * (aim - ahead) + np.radians(turn_deg))
        return renderer.render(person, room, Pose(seat_mm, head, target_mm), CAMERA, SIZE_PX).image

    @cache
    def faces(point_px: Point, turn_deg: Point, copy: int) -> tuple[TrackedFace, ...]:
        number, image = next(frames), webcam_faults(picture(point_px, turn_deg), rng)
        return tracker.track(Frame(number, number / 10, image, CAMERA)).faces

    return lambda point_px, turn_deg: faces(tuple(np.round(point_px)), turn_deg, next(calls) % NOISY_COPIES)


@cache
def _renderer(path: Path) -> tuple:
    from gazeline_training.synthesis.assets import load_assets
    from gazeline_training.synthesis.renderer import Renderer

    return (assets := load_assets(path)), Renderer(assets)
