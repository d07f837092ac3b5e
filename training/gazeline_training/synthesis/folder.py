"""Rendered sitters as a labelled folder, on every core. A stopped run carries on where it was."""

import json
import signal
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from gazeline.errors import GazelineError
from gazeline.geometry.angles import head_angles_rad
from gazeline.labelled.row import Row
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image
from gazeline.storage.atomic import write_atomically
from gazeline.storage.outputs import guarded_folder
from gazeline_training.labels import LANDMARK_COLUMNS, RENDER_FILE
from gazeline_training.synthesis.assets import Assets, load_assets
from gazeline_training.synthesis.behaviour import random_glance, random_sequence
from gazeline_training.synthesis.person import Avatar, random_person
from gazeline_training.synthesis.renderer import Renderer
from gazeline_training.synthesis.room import random_room
from gazeline_training.synthesis.views import EyeView, Photograph, WebcamView
from gazeline_training.work import usable_cores, worker_pool

STILLS_A_SITTER = 4
FRAMES_A_SEQUENCE = 48
FRAME_RATE_HZ = 30
RENDERER_VERSION = 3
"""Raised when a seed comes to give other pictures, so that no folder is continued with them."""


@dataclass(frozen=True)
class Job:
    """With the assets, this decides every picture: sitter N is the same whatever the count or the processes."""

    eyes: bool = False
    sequences: bool = False
    depth: bool = False
    seed: int = 0

    @property
    def frames_a_sitter(self) -> int:
        return FRAMES_A_SEQUENCE if self.sequences else STILLS_A_SITTER

    @property
    def view(self) -> type[EyeView] | type[WebcamView]:
        return EyeView if self.eyes else WebcamView

    @property
    def record(self) -> str:
        return json.dumps({"renderer_version": RENDERER_VERSION, **asdict(self)})

    def subject(self, sitter: int) -> str:
        return f"s{self.seed}-{sitter:06d}"

    def file(self, frame: int) -> str:
        sitter, shot = divmod(frame, self.frames_a_sitter)
        return f"{frame // 4800:04d}/{self.subject(sitter)}-{shot:02d}.jpg"


def render_folder(out: Path, count: int, pack: Path, job: Job, processes: int | None = None) -> Generator[int]:
    """Render until `out` holds `count` frames, giving the number that each step adds; the first is what was there."""
    check_folder(out, job)
    with ExitStack() as stack:
        stack.enter_context(guarded_folder(out))
        write_atomically(out / RENDER_FILE, job.record)
        save_camera(out, job.view.CAMERA)
        labels = stack.enter_context(LabelsWriter(out))
        starts = range(0, count, job.frames_a_sitter)
        sittings = [range(start, min(start + job.frames_a_sitter, count)) for start in starts]
        sittings = [frames for frames in sittings if job.file(frames[-1]) not in labels.done]
        yield count - sum(map(len, sittings))
        processes = min(processes or usable_cores(), len(sittings) or 1)
        pool = worker_pool(processes, _start_worker)
        stack.callback(pool.shutdown, cancel_futures=True)
        chunk = max(min(len(sittings) // (8 * processes), 64 // job.frames_a_sitter), 1)
        for rows in pool.map(partial(_render_sitter, out, pack, job), sittings, chunksize=chunk):
            labels.append(*rows)
            yield len(rows)


def check_folder(out: Path, job: Job) -> None:
    """Refuse a folder that holds anything but an earlier part of this job."""
    settings = out / RENDER_FILE
    if not settings.exists():
        if out.exists() and any(out.glob("[!.]*")):
            raise GazelineError(f"{out} holds other files; render into a new or empty folder")
    elif (earlier := settings.read_text(encoding="utf-8")) != job.record:
        raise GazelineError(f"{out} was rendered with other options, {earlier}; give those, or a new folder")


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    cv2.setNumThreads(0)
    threadpool_limits(1)


@lru_cache(1)
def _studio(pack: Path) -> tuple[Assets, Renderer]:
    assets = load_assets(pack)
    return assets, Renderer(assets)


def _render_sitter(out: Path, pack: Path, job: Job, frames: range) -> list[Row]:
    assets, renderer = _studio(pack)
    sitter = frames[0] // job.frames_a_sitter
    rng = np.random.default_rng([job.seed, sitter])
    person, room = random_person(assets, rng), random_room(assets, rng)
    view = job.view(rng, job.depth or job.sequences)
    times_s = np.arange(job.frames_a_sitter) / FRAME_RATE_HZ
    if job.sequences:
        poses = random_sequence(times_s, view.distance_mm, rng)
    else:
        poses = [random_glance(view.distance_mm, rng) for _ in times_s]
    rows = []
    photographs = view.photograph(renderer, person, room, poses[: len(frames)])
    for frame, photograph, time_s in zip(frames, photographs, times_s, strict=False):
        file, depth_file = job.file(frame), None
        save_image(out, file, photograph.image)
        if photograph.depth_mm is not None:
            save_image(out, depth_file := file.replace(".jpg", "-depth.png"), photograph.depth_mm)
        truth = _truth(person, photograph)
        rows.append(
            Row(
                file=file,
                subject=job.subject(sitter),
                recording=job.subject(sitter),
                gaze=photograph.pose.gaze,
                time_s=time_s if job.sequences else None,
                depth_file=depth_file,
                corners_px=photograph.rendered.corners_px if job.eyes else None,
                head_yaw_deg=truth.pop("head_yaw_deg"),
                extra=truth,
            )
        )
    return rows


def _truth(person: Avatar, photograph: Photograph) -> dict[str, float]:
    pose = photograph.pose
    columns = {
        ("head_yaw_deg", "head_pitch_deg", "head_roll_deg"): np.degrees(head_angles_rad(pose.head_to_camera)),
        ("origin_x_mm", "origin_y_mm", "origin_z_mm"): pose.origin_mm,
        ("right_openness", "left_openness"): 1 - np.broadcast_to(pose.blink, 2),
        LANDMARK_COLUMNS: photograph.rendered.landmarks_px[:, 2:].ravel(),
        ("glasses",): np.array([person.glasses is not None]),
    }
    return {name: float(value) for names, values in columns.items() for name, value in zip(names, values, strict=True)}
