import numpy as np
import pytest
import torch
from tests.training.cartoons import IRIS_PX_PER_RAD, write_cartoons

from gazeline.gaze.strip import STRIP_EYES_PX, cut_strip
from gazeline.geometry.angles import to_angles_rad, to_direction
from gazeline.labelled.folder import read_folder
from gazeline.labelled.observe import observe_rows
from gazeline_training.datasets.batches import Loader
from gazeline_training.datasets.dataset import open_dataset
from gazeline_training.datasets.strips import cut_strips, eye_middles_px


@pytest.fixture
def folder(tmp_path):
    return write_cartoons(tmp_path, 1, 12, rendered=True)


@pytest.fixture
def batch(folder):
    return Loader(open_dataset([folder]), torch.device("cpu")).load(np.arange(12))


def test_training_sees_the_strip_and_the_axes_that_the_tracker_uses(folder, batch):
    strips = cut_strips(batch)
    for index, seen in enumerate(observe_rows(read_folder(folder))):
        strip, camera_to_strip = cut_strip(seen.observation)
        assert np.abs(strips.pictures[index].numpy() - strip).mean() < 0.3
        assert strips.angles_rad[index].numpy() == pytest.approx(
            to_angles_rad(camera_to_strip @ seen.row.gaze), abs=1e-5
        )


def test_labels_follow_the_picture_when_the_corners_slip(batch):
    slipped_px = eye_middles_px(batch) + torch.tensor([[0.0, -9], [0, 9]])
    strips = cut_strips(batch, slipped_px)
    for picture, iris_px, angles_rad in zip(
        strips.pictures.numpy(), strips.landmarks_px[:, :, 2], strips.angles_rad, strict=True
    ):
        dark = np.argwhere(picture < 60)[:, ::-1]
        found_px = np.array([dark[dark[:, 0] < 96].mean(0), dark[dark[:, 0] >= 96].mean(0)]) - STRIP_EYES_PX
        assert iris_px.numpy() == pytest.approx(found_px, abs=0.6)
        # The slips cancel between the eyes, and leave the drawn offset, which is the gaze.
        assert found_px.mean(0) == pytest.approx(IRIS_PX_PER_RAD * to_direction(angles_rad.numpy())[:2], abs=0.6)
