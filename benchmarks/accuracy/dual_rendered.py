"""The dual model against the eye model on rendered sequences, its ablations, and the eyes' distance from depth.

    gazeline render -o unseen --count 9600 --sequences --seed 3
    python -m benchmarks accuracy dual-rendered unseen [--model DIR] [--eye DIR]

Whole frames go through the face stage, with depth, for both models. Every figure is over the same frames: those
with a face that the eye model does not call a blink. int8 is compared with float where DIR/float is there.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from gazeline.gaze.loading import model_file
from gazeline.gaze.planes import cut_planes
from gazeline.gaze.smoothing import Smoother
from gazeline.gaze.strip import cut_strip
from gazeline.geometry.angles import angle_between_deg, to_direction
from gazeline.labelled.folder import read_folder
from gazeline.labelled.observe import FolderObserver
from gazeline.tracker import Tracker

SMOOTHINGS = (0, 0.2, 0.35, 0.5, 0.65, 0.8, 1)
RUNS_IN_A_BATCH = 8

Run = dict[str, np.ndarray]
"""Columns for frames in a row that all show the face."""


@dataclass(frozen=True)
class Job:
    folder: Path
    model: str
    eye: str


@cache
def _tools(job: Job) -> tuple[FolderObserver, Tracker, Tracker]:
    return FolderObserver(read_folder(job.folder)), Tracker(job.eye, "cpu"), Tracker(job.model, "cpu")


def track(job: Job, recording: list[int]) -> list[Run]:
    observer, eye, dual = _tools(job)
    runs = []
    for found, rows in groupby(observer.observe(recording), lambda seen: seen.observation is not None):
        if not found:
            continue
        dual.reset()
        smoothers, run = [Smoother(amount) for amount in SMOOTHINGS], defaultdict(list)
        for seen in rows:
            assert seen.observation and seen.row.gaze is not None
            by_eye, by_dual = (each.from_observations(seen.frame, [seen.observation]).faces[0] for each in (eye, dual))
            smoothed = [smoother.smooth(by_eye.sample).direction for smoother in smoothers]
            true_origin_mm = [seen.row.extra[f"origin_{axis}_mm"] for axis in "xyz"]
            strip, camera_to_strip = cut_strip(seen.observation)
            values = {
                "counted": by_eye.sample.status != "blink",
                "eye_deg": [np.nan if each is None else angle_between_deg(each, seen.row.gaze) for each in smoothed],
                "dual_deg": angle_between_deg(by_dual.estimate.direction, seen.row.gaze),
                "expected_deg": by_dual.estimate.uncertainty_deg,
                "distance_mm": np.linalg.norm(seen.observation.origin_mm) - np.linalg.norm(true_origin_mm),
                "glasses": bool(seen.row.extra["glasses"]),
                "recording": recording[0],
                "time_s": seen.row.time_s,
                "strip": strip,
                "planes": cut_planes(seen.observation),
                "gaze": camera_to_strip @ seen.row.gaze,
            }
            for name, value in values.items():
                run[name].append(value)
        runs.append({name: np.array(column) for name, column in run.items()})
    return runs


def ablations(runs: list[Run], path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Each variant's error in every frame. In torch, where a stream's own input can be reached."""
    import torch

    from gazeline.gaze.planes import NEUTRAL
    from gazeline_training.export.dual import FLOAT_FOLDER, load_dual
    from gazeline_training.networks.dual import STATE_SIZE

    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = load_dual(path)[0].to(device)
    length = max(len(run["gaze"]) for run in runs)

    @torch.no_grad()
    def errors_deg(model: Callable, remember: bool = True, carry: bool = False, depth: bool = True) -> np.ndarray:
        errors, state = [], torch.zeros(RUNS_IN_A_BATCH, STATE_SIZE, device=device)
        for start in range(0, len(runs), RUNS_IN_A_BATCH):
            batch = runs[start : start + RUNS_IN_A_BATCH]
            strips, planes, times_s = (
                torch.tensor(np.array([np.resize(run[name], (length, *run[name].shape[1:])) for run in batch]))
                .to(device)
                .float()
                for name in ("strip", "planes", "time_s")
            )
            if not depth:
                planes[:, :, 2], planes[:, :, 3] = NEUTRAL, 0
            elapsed_s = times_s.diff(dim=1, prepend=times_s[:, :1]).abs()
            if remember:
                outputs = model(strips, planes, elapsed_s, state[: len(batch)] * carry)
                state = outputs.state
            else:
                stills = (each.flatten(0, 1)[:, None] for each in (strips, planes, elapsed_s * 0))
                outputs = model(*stills, state.new_zeros(elapsed_s.numel(), STATE_SIZE))
            directions = to_direction(outputs.angles_rad.reshape(len(batch), length, 2).cpu().numpy())
            for own, run in zip(directions, batch, strict=True):
                errors.append(angle_between_deg(own[: len(run["gaze"])], run["gaze"]))
        return np.concatenate(errors)

    yield "whole sequences in torch", errors_deg(network)
    for name in ("colour", "depth"):
        with getattr(network, name).register_forward_pre_hook(lambda _, inputs: inputs[0] * 0):
            yield f"{name} stream's input blank", errors_deg(network)
    yield "depth missing", errors_deg(network, depth=False)
    yield "state blank in every frame", errors_deg(network, remember=False)
    yield "state never reset", errors_deg(network, carry=True)
    if (plain := path.parent / FLOAT_FOLDER / path.name).is_file():
        yield "float weights", errors_deg(load_dual(plain)[0].to(device))


def report(runs: list[Run]) -> None:
    counted = np.concatenate([run["counted"] for run in runs])
    eye_deg, dual_deg, expected_deg, distance_mm, glasses, recording = (
        np.concatenate([run[name] for run in runs])[counted]
        for name in ("eye_deg", "dual_deg", "expected_deg", "distance_mm", "glasses", "recording")
    )
    best = eye_deg.mean(0).argmin()
    people = np.unique(recording, return_inverse=True)[1]
    draws = np.random.default_rng(0).integers(people.max() + 1, size=(1000, people.max() + 1))
    dual_sums, eye_sums = (np.bincount(people, each)[draws].sum(1) for each in (dual_deg, eye_deg[:, best]))
    low, high = np.percentile(1 - dual_sums / eye_sums, [2.5, 97.5])
    print(f"{counted.sum()} frames of {people.max() + 1} rendered people")
    print(f"eye model, unsmoothed: {eye_deg[:, 0].mean():.3f}°")
    print(f"eye model at its best smoothing, {SMOOTHINGS[best]}: {eye_deg[:, best].mean():.3f}°")
    gain = 1 - dual_deg.mean() / eye_deg[:, best].mean()
    print(f"dual model: {dual_deg.mean():.3f}°, {gain:.1%} less (95% interval over people: {low:.1%} to {high:.1%})")
    for name, chosen in ("with", glasses), ("without", ~glasses):
        if chosen.any():
            print(f"  {name} glasses: {dual_deg[chosen].mean():.3f}° against {eye_deg[chosen, best].mean():.3f}°")
    fifths = np.array_split(expected_deg.argsort(), 5)
    pairs = (f"{expected_deg[fifth].mean():.1f}/{dual_deg[fifth].mean():.1f}" for fifth in fifths)
    print(f"  expected/true error in each fifth by uncertainty: {', '.join(pairs)}")
    off_mm = np.abs(distance_mm)
    print(f"eye distance: {off_mm.mean():.1f} mm off on average, 95% within {np.percentile(off_mm, 95):.1f} mm")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="dual")
    parser.add_argument("--eye", default="eye")
    parser.add_argument("--processes", type=int)
    arguments = parser.parse_args()
    job = Job(arguments.folder, arguments.model, arguments.eye)
    with ProcessPoolExecutor(arguments.processes, get_context("spawn")) as pool:
        runs = [run for own in pool.map(partial(track, job), read_folder(job.folder).recordings()) for run in own]
    report(runs)
    counted, whole_deg = np.concatenate([run["counted"] for run in runs]), None
    for name, errors_deg in ablations(runs, model_file(job.model)):
        mean_deg = errors_deg[counted].mean()
        whole_deg = whole_deg or mean_deg
        print(f"{name}: {mean_deg:.3f}° ({mean_deg - whole_deg:+.3f}°)", flush=True)
