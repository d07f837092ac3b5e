"""The whole pipeline with the dual model, against the paper's network alone at 224² in eager torch, in one run.

    gazeline render -o clip --count 48 --sequences
    python -m benchmarks speed dual clip [--model DIR] [--threads 2] [--device cuda]

The pipeline takes decoded frames with depth to CSV rows. The two take turns, so that both meet the same load.
"""

import argparse
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import numpy as np
import torch

from gazeline.labelled.folder import read_folder
from gazeline.tracker import Tracker
from gazeline_training.networks.dual import HIDDEN, LAYERS
from gazeline_training.networks.streams import FEATURES, Stream

PAPER_PX = (224, 224)
ROUNDS = 5


def paper_step(device: str) -> Callable[[], object]:
    streams = torch.nn.ModuleList(Stream(PAPER_PX, 3) for _ in range(2)).eval().to(device)
    lstm, picture = torch.nn.LSTM(2 * FEATURES, HIDDEN, LAYERS).to(device), torch.rand(1, 3, *PAPER_PX)

    @torch.inference_mode()
    def step() -> object:
        return lstm(torch.cat([stream(picture.to(device))[0] for stream in streams], 1))[0].cpu()

    return step


def times_ms(step: Callable[[], object], count: int) -> np.ndarray:
    """Wall time and CPU time of a step."""
    start = time.perf_counter(), time.process_time()
    for _ in range(count):
        step()
    return np.subtract((time.perf_counter(), time.process_time()), start) * 1000 / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="dual")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    folder = read_folder(arguments.folder)
    frames = [folder.frame(folder.rows[index]) for index in folder.recordings()[0]]
    tracker, paper = Tracker(arguments.model, arguments.device, arguments.threads), paper_step(arguments.device)
    if not all(tracker.track(frame).faces for frame in frames):
        parser.error("the first sequence must show its face in every frame; render it with another --seed")
    endless, rounds = cycle(frames), []
    paper()
    for _ in range(ROUNDS):
        tracker.reset()
        rounds.append([times_ms(lambda: tracker.track(next(endless)).samples, len(frames)), times_ms(paper, 6)])
    ours, theirs = np.median(rounds, 0)
    for name, (wall_ms, cpu_ms) in ("whole pipeline", ours), ("paper's network", theirs):
        print(
            f"{name} on {arguments.device}: {1000 / wall_ms:.1f} frames a second; {cpu_ms:.1f} ms of CPU time a frame"
        )
    print(f"{theirs[0] / ours[0]:.1f} times the frame rate, on {arguments.threads} threads")
