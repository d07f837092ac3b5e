"""The error after calibration: on labelled folders, and on rendered users who then move their heads.

    python -m benchmarks accuracy calibration COLUMBIA WEBCAM --rendered DIR --assets DATA

The rendered users are kept in DIR, so a second run only tracks them.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gazeline.calibration.fit import fit
from gazeline.calibration.shots import Display, Shot
from gazeline.evaluation.outcomes import compare
from gazeline.evaluation.summary import summarise
from gazeline.geometry.angles import angle_between_deg, head_rotation, to_angles_rad
from gazeline.geometry.camera import Camera
from gazeline.geometry.screen import Screen, facing_axes
from gazeline.labelled.folder import read_folder
from gazeline.labelled.observe import observe_rows
from gazeline.labelled.row import Row
from gazeline.labelled.tracking import FolderTracker
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image
from gazeline.procedures.runs import grid
from gazeline.tracker import Tracker

SIZE_PX = (640, 480)
CAMERA = Camera.centred(*SIZE_PX, 570.0)
SCREEN_PX = (1920, 1080)
MOVE_MM, TURN_DEG = 100, 15
TARGETS, LENS, HEAD_STEP, STILL, MOVED = range(5)
"""What a rendered row is for."""
ORIGIN_COLUMNS = ("origin_x_mm", "origin_y_mm", "origin_z_mm")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, help="labelled folders with calibration rows")
    parser.add_argument("--rendered", type=Path, help="where the rendered users are kept")
    parser.add_argument("--assets", type=Path, help="the renderer's assets")
    parser.add_argument("--users", type=int, default=12)
    parser.add_argument("--model", default="auto")
    arguments = parser.parse_args()
    tracker = Tracker(arguments.model)
    for path in arguments.folders:
        folder = read_folder(path)
        samples = sorted(FolderTracker(folder, tracker).predict(calibrate=True), key=lambda sample: sample.frame)
        score = summarise(compare(folder, samples, True), str(path), tracker.model.name).score
        error = f"{score.mean_error_px:.0f} px" if score.mean_error_px else f"{score.mean_error_deg:.2f}°"
        print(f"{path}: mean error {error}, {score.share_answered:.1%} of {score.rows} rows answered")
    if arguments.rendered:
        if not arguments.rendered.exists():
            render_users(arguments.rendered, arguments.assets, arguments.users)
        report_movement(arguments.rendered, tracker)


def screen_of(user: int) -> Screen:
    """A laptop or a monitor, with the camera on its top edge and tilted down a little."""
    width_mm, tilt_deg = ((340, 2), (530, 8), (600, 10))[user % 3]
    axes, mm_per_px = facing_axes() @ head_rotation(0, np.radians(tilt_deg)), width_mm / SCREEN_PX[0]
    return Screen(SCREEN_PX, (SCREEN_PX[1] / 2 * mm_per_px + 12) * axes[1], axes, mm_per_px)


def script(rng: np.random.Generator) -> Iterator[tuple[int, np.ndarray | None, np.ndarray, np.ndarray]]:
    """What each row is for, its target as shares of the screen, and the head's shift and turn."""
    rest_mm, rest_deg = np.zeros(3), np.zeros(2)
    for place in grid(9):
        yield TARGETS, np.array(place), rest_mm, rest_deg
    yield LENS, None, rest_mm, rest_deg
    for angle in np.linspace(0, 2 * np.pi, 10, endpoint=False):
        turn_deg = np.array([16 * np.cos(angle), 10 * np.sin(angle)])
        yield HEAD_STEP, np.full(2, 0.5), np.array([1.5 * turn_deg[0], -1.5 * turn_deg[1], 0]), turn_deg
    for shift in np.tile(np.vstack([np.eye(3), -np.eye(3)]), (3, 1)):
        place, angle = rng.uniform(0.05, 0.95, 2), rng.uniform(0, 2 * np.pi)
        yield STILL, place, rest_mm, rest_deg
        yield MOVED, place, MOVE_MM * shift, TURN_DEG * np.array([np.cos(angle), np.sin(angle)])


def render_users(folder: Path, assets_path: Path, users: int) -> None:
    from gazeline_training.synthesis import sensor
    from gazeline_training.synthesis.assets import load_assets
    from gazeline_training.synthesis.person import random_person
    from gazeline_training.synthesis.pose import Pose
    from gazeline_training.synthesis.renderer import Renderer
    from gazeline_training.synthesis.room import plain_room

    assets = load_assets(assets_path)
    renderer = Renderer(assets)
    save_camera(folder, CAMERA)
    with LabelsWriter(folder) as labels:
        for user in range(users):
            rng, screen = np.random.default_rng([4, user]), screen_of(user)
            person, room = random_person(assets, rng, glasses=user % 4 == 3), plain_room(assets, user)
            seat_mm = np.array([0, 20, 400 + 0.4 * screen.size_mm[0]]) + rng.normal(0, 20, 3)
            # Half of the users follow targets with the head too, which tempts a fit to rely on it.
            head_share = rng.uniform(0.15, 0.4) * (user % 2)
            for number, (purpose, place, shift_mm, turn_deg) in enumerate(script(rng)):
                origin_mm = seat_mm + shift_mm + rng.normal(0, 2, 3)
                point_px = None if place is None else place * SCREEN_PX
                target_mm = np.zeros(3) if point_px is None else screen.to_camera_mm(point_px)
                ahead, aim = (to_angles_rad(point - seat_mm) for point in (screen.centre_mm / 2, target_mm))
                head_rad = ahead + head_share * (aim - ahead) + np.radians(turn_deg + rng.normal(0, 0.5, 2))
                pose = Pose(origin_mm, head_rotation(*head_rad), target_mm)
                image = sensor.webcam_faults(renderer.render(person, room, pose, CAMERA, SIZE_PX).image, rng)
                save_image(folder, file := f"{user}/{number}.jpg", image)
                extra = {"purpose": purpose, **dict(zip(ORIGIN_COLUMNS, origin_mm, strict=True))}
                row = Row(file, str(user), target_px=point_px, screen_size_px=SCREEN_PX, extra=extra)
                labels.append(replace(row, calibration=purpose == TARGETS))


def report_movement(path: Path, tracker: Tracker) -> None:
    """Errors are angles at the true eyes between the target and the screen point, on the true screen."""
    folder = read_folder(path, labels_required=False)
    ways = {
        "nine targets with a still head, as `evaluate --calibrate`": (TARGETS,),
        "nine targets and the head step, as `evaluate --calibrate`": (TARGETS, HEAD_STEP),
        "the dialog's steps, with the screen's size known": (TARGETS, LENS, HEAD_STEP),
    }
    errors_deg: dict[tuple[str, float], list[float]] = {
        (way, purpose): [] for way in ways for purpose in (STILL, MOVED)
    }
    fit_s, lost = [], 0
    for indices in folder.recordings():
        seen = [(each.row, each.observation) for each in observe_rows(folder, indices) if each.observation]
        shots = {row: _shot(row, observation, tracker.model.estimate([observation])[0]) for row, observation in seen}
        lost += len(indices) - len(seen)
        screen = screen_of(int(seen[0][0].subject))
        for way, purposes in ways.items():
            display = Display(SCREEN_PX, tuple(screen.size_mm) if LENS in purposes else None)
            start_s = time.process_time()
            calibration = fit([shot for row, shot in shots.items() if row.extra["purpose"] in purposes], display)
            fit_s.append(time.process_time() - start_s)
            for row, shot in shots.items():
                if (key := (way, row.extra["purpose"])) in errors_deg:
                    points_px = np.array([calibration.apply(shot.observation, shot.estimate).screen_px, row.target_px])
                    rays = screen.to_camera_mm(points_px) - [row.extra[name] for name in ORIGIN_COLUMNS]
                    errors_deg[key].append(float(angle_between_deg(*rays)))
    for way in ways:
        still, moved = (np.mean(errors_deg[way, purpose]) for purpose in (STILL, MOVED))
        print(f"rendered, {way}: {still:.2f}° still, {moved:.2f}° after moving, growth {moved - still:.2f}°")
    print(f"{lost} of {len(folder.rows)} frames had no face; the slowest fit took {max(fit_s):.2f} CPU-seconds")


def _shot(row: Row, observation, estimate) -> Shot:
    if row.target_px is None:
        return Shot.at_lens(observation, estimate)
    return Shot(observation, estimate, point_px=tuple(row.target_px))
