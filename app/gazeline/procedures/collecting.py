"""Saving a user's own labelled folder from a long run of targets."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from gazeline.calibration.shots import Display, spread_out
from gazeline.geometry.angles import head_rotation, unit
from gazeline.geometry.screen import Screen, facing_axes
from gazeline.labelled.row import Row
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image
from gazeline.procedures.runs import MARGIN, SIT, grid, targets_at
from gazeline.procedures.steps import READING_S, Looking, Stage, Step, Target, position
from gazeline.storage.outputs import unused_path
from gazeline.tracker import Tracked

FRAMES_PER_TARGET = 6
CALIBRATION_TARGETS = 9
TARGETS_PER_POSE = 10
STAGE = Stage((SIT, "Follow the dots"), 1)
POSES = ("Turn your head a little to the left", "Turn it a little to the right", "Raise your chin", "Lower your chin",
         "Lean back", "Lean forward", "Sit as you usually do")  # fmt: skip


@dataclass(frozen=True)
class Measurements:
    """The lit part of the screen, and the lens as the user sees it from the middle of that part's top edge."""

    width_mm: float
    height_mm: float
    right_mm: float = 0.0
    above_mm: float = 10.0
    forward_mm: float = 0.0
    tilt_down_deg: float = 0.0

    def screen(self, size_px: tuple[int, int]) -> Screen:
        axes = facing_axes() @ head_rotation(0, np.radians(self.tilt_down_deg))
        lens_from_centre_mm = np.array([self.right_mm, -self.height_mm / 2 - self.above_mm, self.forward_mm])
        return Screen(size_px, -lens_from_centre_mm @ axes, axes, self.width_mm / size_px[0])


@dataclass(frozen=True)
class Collection:
    folder: Path
    subject: str
    targets: int
    measurements: Measurements


def collect(display: Display, collection: Collection) -> Step[int]:
    """Add one recording to the folder, target by target, so that stopping early loses nothing. Gives its rows."""
    folder, screen = collection.folder, collection.measurements.screen(display.size_px)
    with LabelsWriter(folder) as labels:
        seated = yield from position("both", STAGE.named(SIT))
        recording = unused_path(folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S}").name
        camera_file = f"{recording}/camera.yaml"
        save_camera(folder, seated.frame.camera, camera_file)

        def save(tracked: Tracked, point_px: np.ndarray, calibration: bool) -> Row:
            frame, stem = tracked.frame, f"{recording}/{len(labels.done):06d}"
            save_image(folder, f"{stem}.jpg", frame.image)
            if frame.depth_mm is not None:
                save_image(folder, f"{stem}_depth.png", frame.depth_mm)
            return Row(
                file=f"{stem}.jpg",
                subject=collection.subject,
                recording=recording,
                gaze=unit(screen.to_camera_mm(point_px) - tracked.faces[0].observation.origin_mm),
                target_px=point_px,
                screen_size_px=display.size_px,
                calibration=calibration,
                time_s=frame.time_s,
                depth_file="" if frame.depth_mm is None else f"{stem}_depth.png",
                camera_file=camera_file,
            )

        looking, rows_before = Looking("both"), len(labels.done)
        for number, target in enumerate(_targets(collection.targets, display)):
            for tracked in spread_out((yield from looking.at(target)), FRAMES_PER_TARGET):
                labels.append(save(tracked, np.array(target.scene.target_px), number < CALIBRATION_TARGETS))
            target.faces = ()
        return len(labels.done) - rows_before


def _targets(count: int, display: Display) -> list[Target]:
    """The usual grid, then places spread evenly over the screen, with a new head pose now and then."""
    # Steps of the plastic number's powers fill a square evenly, and never put one target beside the last.
    steps = np.arange(1, count - CALIBRATION_TARGETS + 1)[:, None] / 1.324718 ** np.array([1, 2])
    scattered = MARGIN + (steps + 0.5) % 1 * (1 - 2 * MARGIN)
    targets = targets_at(
        [*grid(CALIBRATION_TARGETS), *scattered.tolist()], display, "Follow the dot with your eyes", STAGE
    )
    for turn, index in enumerate(range(CALIBRATION_TARGETS, count, TARGETS_PER_POSE)):
        text = f"{POSES[turn % len(POSES)]}, and go on following the dot ({count - index} to go)"
        targets[index] = Target(replace(targets[index].scene, text=text), READING_S * 1.5)
    return targets
