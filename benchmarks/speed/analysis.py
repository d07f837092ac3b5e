"""How long `gazeline analyse` takes over a simulated hour, from its launch."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from tests.study.simulation import simulate

from gazeline.recording.gaze_csv import GazeCsv
from gazeline.recording.recorded import Samples
from gazeline.sample import COLUMNS, GazeSample

HOUR_S = 3600
LIMIT_S = 10


def write_all_columns(path: Path, samples: Samples) -> None:
    """The columns that the analysis skips still have to be read."""
    filler = dict.fromkeys(COLUMNS[COLUMNS.index("origin_x_mm") : COLUMNS.index("screen_x_px")], -12.345)
    filler |= {"face_id": 0, "screen_width_px": 1920, "screen_height_px": 1080}
    table = GazeCsv(path)
    rows = zip(samples.time_s.tolist(), samples.status.tolist(), samples.points_px.tolist(), strict=True)
    for frame, (time_s, status, (x, y)) in enumerate(rows):
        point = {"screen_x_px": x, "screen_y_px": y} if status == "ok" else {}
        table.write_samples([GazeSample(frame=frame, time_s=time_s, status=status, **filler, **point)])
    table.close()


def time_command(folder: Path, trials: int) -> tuple[float, float]:
    """Elapsed and CPU seconds of the whole command, from its launch."""
    markers = "".join(f"{HOUR_S * trial / trials},trial {trial}\n" for trial in range(trials))
    (folder / "gaze.markers.csv").write_text("time_s,label\n" + markers)
    command = [sys.executable, "-m", "gazeline", "analyse", "gaze.csv", "-o", "out", "--image", "picture.png"]
    start_s, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start_s, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| trials | elapsed | CPU |\n| --- | --- | --- |")
    slowest_s = 0.0
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_all_columns(folder / "gaze.csv", simulate(HOUR_S, seed=1000).samples)
        blotches = np.random.default_rng(0).integers(256, size=(108, 192, 3), dtype=np.uint8)
        cv2.imwrite(str(folder / "picture.png"), cv2.resize(blotches, (1920, 1080)))
        for trials in 0, 100, 2000:
            elapsed_s, cpu_s = time_command(folder, trials)
            slowest_s = max(slowest_s, cpu_s or elapsed_s)
            print(f"| {trials} | {elapsed_s:.1f} s | {cpu_s:.1f} s |")
    if slowest_s >= LIMIT_S:
        sys.exit(f"An hour's recording took more than {LIMIT_S} s.")
