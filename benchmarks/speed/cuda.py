"""Both gaze models on CUDA, against the CPU. It needs onnxruntime-gpu and no data, and exits with 1 if a check fails.

    python -m benchmarks speed cuda [--frames 150] [--device cpu]

It checks that the gaze agrees within 0.05°, that no convolution runs on the CPU, and that a change in the number of
faces causes no stall, and gives the frame rates. The frames show a rendered face at 480p, at one flat depth.
`--device cpu` tries the benchmark itself without a card, and so fails the check of the convolutions.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gazeline import runtime
from gazeline.errors import GazelineError
from gazeline.gaze.loading import model_file
from gazeline.sources import open_source
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker

CLIP = Path(__file__).resolve().parents[2] / "tests/glances.mp4"
AGREEMENT_DEG = 0.05
STALL_MS = 30
"""Beyond what that many faces usually take: one frame of a webcam."""
FACE_COUNTS = (2, 1, 3, 1, 4, 2, 1)


def time_ms(step: Callable[[], object]) -> float:
    start_s = time.perf_counter()
    step()
    return 1000 * (time.perf_counter() - start_s)


def convolution_providers(model: str, device: str) -> list[str]:
    """Where each convolution ran, from onnxruntime's own profile of one run."""
    options = runtime.session_options(threads=1)
    with TemporaryDirectory() as folder:
        options.enable_profiling, options.profile_file_prefix = True, str(Path(folder) / "profile")
        provider = runtime.CUDA_PROVIDER if device == "cuda" else "CPUExecutionProvider"
        session = runtime.onnxruntime.InferenceSession(model_file(model), options, [provider], enable_fallback=False)
        session.run(None, runtime.blank_inputs(session))
        nodes = [event.get("args", {}) for event in json.loads(Path(session.end_profiling()).read_text())]
    return [node["provider"] for node in nodes if "Conv" in node.get("op_name", "") and "provider" in node]


def checks(model: str, device: str, frames: list[Frame]) -> Iterator[tuple[bool | None, str]]:
    tracker, on_cpu = Tracker(model=model, device=device), Tracker(model=model, device="cpu")
    results = [(tracker.track(frame), on_cpu.track(frame)) for frame in frames]
    pairs = [(ours.faces[0], theirs.faces[0]) for ours, theirs in results if ours.faces and theirs.faces]
    apart_deg = np.degrees(max(np.linalg.norm(a.estimate.direction - b.estimate.direction) for a, b in pairs))
    yield apart_deg <= AGREEMENT_DEG, f"at most {apart_deg:.4f}° from the CPU over {len(pairs)} frames"

    providers = convolution_providers(model, device)
    fallen = providers.count("CPUExecutionProvider")
    yield bool(providers) and not fallen, f"{fallen} of {len(providers)} convolutions on the CPU"

    face, estimate = pairs[0][0].observation, tracker.model.estimate
    one_ms = np.median([time_ms(partial(estimate, [face])) for _ in frames])
    stall_ms = max(time_ms(partial(estimate, [face] * count)) - count * one_ms for count in FACE_COUNTS)
    yield stall_ms <= STALL_MS, f"a new number of faces costs at most {stall_ms:.1f} ms more"

    tracker.reset()
    whole_ms = np.mean([time_ms(partial(tracker.track, frame)) for frame in frames])
    yield None, f"{1000 / whole_ms:.0f} frames a second for the whole pipeline, {1000 / one_ms:.0f} for the model alone"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=150)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda")
    arguments = parser.parse_args()
    with open_source(CLIP) as clip:
        frames = list(islice(clip, arguments.frames))
    depth_mm = np.full(frames[0].image.shape[:2], 600, np.uint16)
    failed = False
    try:
        for model, given in ("eye", frames), ("dual", [replace(frame, depth_mm=depth_mm) for frame in frames]):
            for passed, found in checks(model, arguments.device, given):
                print(f"{model:5}{'' if passed is None else 'pass' if passed else 'FAIL':5}{found}")
                failed |= passed is not None and not passed
    except GazelineError as error:
        sys.exit(str(error))
    sys.exit(int(failed))
