"""How long a simulated study takes to analyse, beside another Gazeline that analyses its recordings one by one."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from tests.study.simulation import simulate

from benchmarks.speed.analysis import write_all_columns

MINUTES, STIMULI = 10, 20
WHOLE = "import gazeline; gazeline.analyse('.', 'whole')"
ONE_BY_ONE = "import gazeline, glob; [gazeline.analyse(csv, 'one') for csv in glob.glob('recordings/*[0-9].csv')]"


def write_study(root: Path, people: int) -> None:
    """Everyone has the same gaze, which takes no less time to analyse and much less to simulate."""
    for folder in "stimuli", "recordings":
        (root / folder).mkdir()
    areas, markers = ["stimulus,area,points_px"], ["time_s,label"]
    for number in range(STIMULI):
        blotches = np.random.default_rng(number).integers(256, size=(27, 48, 3), dtype=np.uint8)
        cv2.imwrite(str(root / "stimuli" / f"{number}.jpg"), cv2.resize(blotches, (1920, 1080)))
        areas += [f"{number}.jpg,from {left},{left} 200 {left + 400} 800" for left in range(0, 1920, 480)]
        markers.append(f"{number * 60 * MINUTES / STIMULI},{number}.jpg")
    (root / "areas.csv").write_text("\n".join(areas))
    write_all_columns(root / "gaze.csv", simulate(60 * MINUTES, seed=1000).samples)
    for person in range(people):
        shutil.copy(root / "gaze.csv", root / "recordings" / f"P{person}.csv")
        (root / "recordings" / f"P{person}.markers.csv").write_text("\n".join(markers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--against", metavar="PYTHON", default=sys.executable, help="one that has the other Gazeline")
    given = parser.parse_args()
    with TemporaryDirectory() as root:
        write_study(Path(root), given.people)
        for name, python, program in ("the study", sys.executable, WHOLE), ("one by one", given.against, ONE_BY_ONE):
            start_s, before = time.perf_counter(), os.times()
            subprocess.run([python, "-c", program], cwd=root, check=True)
            print(f"{name}: {time.perf_counter() - start_s:.1f} s, CPU {sum(os.times()[2:4]) - sum(before[2:4]):.1f} s")
