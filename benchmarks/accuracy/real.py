"""Error, gain, stated uncertainty and statuses on labelled folders, with and without calibration.

    python -m benchmarks accuracy real COLUMBIA WEBCAM [--dim] [--model DIR]

--dim shows the pictures as a cheap webcam in a dim room would: 45 px between the eyes, half the brightness, noise
of 3 grey levels and JPEG quality 60. It needs a folder with eye corners.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from gazeline.evaluation.outcomes import compare
from gazeline.labelled.folder import LabelledFolder, read_folder
from gazeline.labelled.row import Row
from gazeline.labelled.tracking import FolderTracker
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker


class DimFolder(LabelledFolder):
    def frame(self, row: Row) -> Frame:
        frame = super().frame(row)
        scale = 45 / np.ptp(row.corners_px[:, 0].reshape(2, 2).mean(1))
        far = cv2.resize(frame.image[..., 1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        noisy = np.random.default_rng(row.index).normal(far / 2, 3).clip(0, 255).astype(np.uint8)
        compressed = cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], cv2.IMREAD_COLOR)
        return replace(frame, image=cv2.resize(compressed, frame.image.shape[1::-1]))


def report(folder: LabelledFolder, tracker: Tracker, calibrate: bool) -> str:
    samples = sorted(FolderTracker(folder, tracker).predict(calibrate), key=lambda sample: sample.frame)
    outcomes, statuses = compare(folder, samples, calibrate), Counter(sample.status for sample in samples)
    parts = [f"{count / len(samples):.1%} {status}" for status, count in statuses.most_common()]
    for measure in outcomes.measures:
        known = ~np.isnan(measure.errors)
        parts.append(f"mean error {measure.errors[known].mean():.2f} {measure.unit}")
        if measure is outcomes.directions:
            axes = zip(measure.true[known].T, measure.predicted[known].T, strict=True)
            parts.append("gain {:.2f} / {:.2f}".format(*(np.polyfit(*axis, 1)[0] for axis in axes)))
            ratio = outcomes.uncertainty_deg[known].mean() / measure.errors[known].mean()
            parts.append(f"uncertainty {ratio:.2f} of the error")
    return ", ".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--dim", action="store_true")
    parser.add_argument("--model", default="eye")
    arguments = parser.parse_args()
    for path in arguments.folders:
        folder = read_folder(path)
        folder = DimFolder(**vars(folder)) if arguments.dim else folder
        for calibrate, name in (False, "uncalibrated"), (True, "calibrated"):
            print(f"{path.name}, {name}: {report(folder, Tracker(arguments.model), calibrate)}", flush=True)
