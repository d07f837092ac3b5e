"""The dual model against the eye model on real faces, given depth made from their own mesh plus a sensor's faults.

    python -m benchmarks accuracy dual-real --london DATA/london/smiling --webcam FOLDER [--model DIR] [--eye DIR]

Such depth holds nothing that colour did not, so this shows whether the dual model does harm, not what a sensor
adds. The London sitters look into the lens; the webcam folder is scored with its calibration rows.
"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from scipy.interpolate import griddata

from gazeline.evaluation.outcomes import compare
from gazeline.face.mesh import FaceMesh
from gazeline.face.search import FaceSearch
from gazeline.geometry.angles import unit
from gazeline.labelled.folder import read_folder
from gazeline.labelled.row import Row
from gazeline.labelled.tracking import FolderTracker
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image
from gazeline.sources import open_source
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker
from gazeline_training.synthesis.sensor import stereo_depth


def london(folder: Path) -> Iterator[tuple[Row, Frame]]:
    with open_source(folder) as source:
        for frame in source:
            yield Row(f"{frame.index}.png", str(frame.index), str(frame.index)), frame


def labelled(folder: Path) -> Iterator[tuple[Row, Frame]]:
    read = read_folder(folder)
    return ((replace(row, file=f"{row.index}.png"), read.frame(row)) for row in read.rows)


def write_with_mesh_depth(pictures: Iterable[tuple[Row, Frame]], out: Path) -> None:
    """A row that has no label looks into the lens. Pictures with no face are left out."""
    search, rng = FaceSearch(FaceMesh()), np.random.default_rng(0)
    with LabelsWriter(out) as labels:
        for row, frame in pictures:
            for fit in search.extended(frame, [], 1, [])[:1]:
                height, width = frame.image.shape[:2]
                y_px, x_px = np.mgrid[:height:2, :width:2] + 0.5
                half_mm = griddata(fit.landmarks_px, fit.points_mm[:, 2], (x_px, y_px), fill_value=2 * fit.distance_mm)
                depth_mm = stereo_depth(cv2.resize(half_mm, (width, height)), frame.camera.matrix[0, 0], rng)
                save_image(out, row.file, frame.image)
                save_image(out, depth_file := f"depth-{row.file}", depth_mm)
                save_camera(out, frame.camera, camera_file := f"{row.file}.yaml")
                gaze = unit(-fit.origin_mm) if row.gaze is None and row.target_px is None else row.gaze
                labels.append(replace(row, gaze=gaze, depth_file=depth_file, camera_file=camera_file))


def mean_error(path: Path, model: str, calibrate: bool) -> str:
    folder = read_folder(path)
    samples = sorted(FolderTracker(folder, Tracker(model)).predict(calibrate), key=lambda sample: sample.frame)
    outcomes = compare(folder, samples, calibrate)
    measure = outcomes.points if calibrate else outcomes.directions
    return f"{np.nanmean(measure.errors):.2f} {measure.unit} over {outcomes.answered.sum()} pictures"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--london", type=Path)
    parser.add_argument("--webcam", type=Path)
    parser.add_argument("--model", default="dual")
    parser.add_argument("--eye", default="eye")
    arguments = parser.parse_args()
    for name, read, calibrate in ("london", london, False), ("webcam", labelled, True):
        if folder := getattr(arguments, name):
            with TemporaryDirectory() as scratch:
                write_with_mesh_depth(read(folder), Path(scratch))
                for kind, model in ("eye", arguments.eye), ("dual", arguments.model):
                    print(f"{name}, {kind} model: {mean_error(Path(scratch), model, calibrate)}", flush=True)
