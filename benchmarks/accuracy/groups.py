"""The pitch that a model reads for people who look into the lens, in each of FairFace's groups.

    python -m benchmarks accuracy groups FOLDER [--model DIR] [--every N]

FOLDER is from gazeline_training.datasets.fairface. A sure gaze within 4° of the lens in yaw is taken for a look into
it, which is a model's label and is wrong about one time in ten. The spread is half the range of the middle 68%.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from gazeline.gaze.loading import load_model
from gazeline.gaze.status import status_of
from gazeline.geometry.angles import to_angles_rad
from gazeline.labelled.folder import read_folder
from gazeline.labelled.observe import observe_rows

LENS_YAW_DEG = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="eye")
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    folder, model = read_folder(arguments.folder, labels_required=False), load_model(arguments.model)
    sure, pitches_deg = defaultdict(list), defaultdict(list)
    for seen in observe_rows(folder, range(0, len(folder.rows), arguments.every)):
        [estimate], group = model.estimate([seen.observation]), Path(seen.row.file).parent.name
        yaw_deg, pitch_deg = np.degrees(to_angles_rad(seen.observation.camera_to_crop @ estimate.direction))
        sure[group].append(status_of(seen.observation, estimate) == "ok")
        if sure[group][-1] and abs(yaw_deg) < LENS_YAW_DEG:
            pitches_deg[group].append(pitch_deg)
    for group, own in sorted(pitches_deg.items()):
        low, median, high = np.percentile(own, [16, 50, 84])
        figures = f"bias {median:+.1f}°, spread {(high - low) / 2:.1f}°"
        print(f"{group}: {len(own)} portraits, {figures}; {np.mean(sure[group]):.0%} of all its pictures are ok")
