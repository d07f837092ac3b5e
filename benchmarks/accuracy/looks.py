"""How many frames of rendered people get the right look from `gazeline analyse`, with no calibration."""

import argparse
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

from gazeline.geometry.angles import head_rotation, to_angles_rad, to_direction
from gazeline.geometry.camera import Camera
from gazeline.recording.gaze_csv import GazeCsv, read_gaze
from gazeline.sources.frame import Frame
from gazeline.study.looks import find_looks
from gazeline.tracker import Tracker

SIZE_PX, RATE_HZ = (640, 480), 30
CAMERA = Camera.typical(*SIZE_PX)
WAYS = {"camera": (0, 0), "left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
BLINK = (0.5, 1, 1, 1, 0.5, 0.5)


def track_person(csv: Path, assets, renderer, rng: np.random.Generator) -> None:
    """Seven looks of 0.8 s, one with a blink. Side looks are 20° to 30°; the head follows by up to half."""
    from gazeline_training.synthesis.person import random_person
    from gazeline_training.synthesis.pose import Pose
    from gazeline_training.synthesis.room import random_room
    from gazeline_training.synthesis.sensor import random_webcam, webcam_faults

    person, room, webcam = random_person(assets, rng), random_room(assets, rng), random_webcam(rng)
    origin_mm = np.array([rng.uniform(-90, 90), rng.uniform(-50, 40), rng.uniform(450, 750)])
    to_camera_rad, rest_rad = to_angles_rad(-origin_mm), np.radians(rng.normal(0, 4, 2))
    head_share, tracker, truth = rng.uniform(0, 0.5), Tracker(), []
    with closing(GazeCsv(csv)) as file:
        for number, target in enumerate(rng.permutation([*WAYS, "camera", "camera"])):
            away_rad = np.radians(rng.uniform(20, 30)) * np.array(WAYS[target])
            head = head_rotation(*(to_camera_rad + rest_rad + head_share * away_rad))
            aim_mm = origin_mm + to_direction(to_camera_rad + away_rad) * np.linalg.norm(origin_mm)
            lids = [0] * 9 + list(BLINK if number == 3 else [0] * 6) + [0] * 9
            images = {
                lid: renderer.render(person, room, Pose(origin_mm, head, aim_mm, lid), CAMERA, SIZE_PX).image
                for lid in set(lids)
            }
            for lid in lids:
                image = webcam_faults(images[lid], rng, webcam)
                file.write(tracker.track(Frame.from_image(image, len(truth) / RATE_HZ, index=len(truth))))
                truth.append(target)
    csv.with_suffix(".txt").write_text("\n".join(truth))


def true_and_coded(csv: Path) -> tuple[np.ndarray, np.ndarray]:
    truth = np.array(csv.with_suffix(".txt").read_text().split())
    coded = np.full(len(truth), "unknown", object)
    for look in find_looks(read_gaze(csv)):
        coded[round(look.start_s * RATE_HZ) : round(look.end_s * RATE_HZ)] = look.target
    return truth, coded


def main() -> None:
    from gazeline_training.synthesis.assets import load_assets
    from gazeline_training.synthesis.renderer import Renderer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assets", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="keeps the gaze CSVs, so that a second run is quick")
    parser.add_argument("--people", type=int, default=16)
    parser.add_argument("--seed", type=int, default=7004)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    renderer, counts, shares = None, Counter(), []
    for number in range(given.people):
        csv = given.out / f"{given.seed}-{number}.csv"
        if not csv.with_suffix(".txt").exists():
            renderer = renderer or Renderer(assets := load_assets(given.assets))
            track_person(csv, assets, renderer, np.random.default_rng([given.seed, number]))
        truth, coded = true_and_coded(csv)
        counts.update(zip(truth, np.select([coded == truth, coded == "unknown"], [0, 1], 2), strict=True))
        shares.append(np.mean(coded == truth))
    print("| true look | right | unknown | wrong |\n| --- | --- | --- | --- |")
    for name, targets in [*((target, [target]) for target in WAYS), ("all", WAYS)]:
        frames = np.array([sum(counts[target, outcome] for target in targets) for outcome in range(3)])
        print(f"| {name} |", " | ".join(f"{share:.1%}" for share in frames / frames.sum()), "|")
    print(f"\n{sum(share >= 0.9 for share in shares)} of {given.people} people have nine in ten frames right.")
