import cv2
import numpy as np
import pytest
import torch
from tests.training.cartoons import write_cartoons

from gazeline_training.datasets import transforms
from gazeline_training.datasets.augment import AugmentSettings, augmented_strips, degrade
from gazeline_training.datasets.batches import Loader
from gazeline_training.datasets.dataset import open_dataset


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_fault_meets_its_share_of_the_pictures():
    pictures = torch.zeros(40, 2, 2)
    transforms.sometimes(pictures, 0.25, torch.ones_like)
    assert pictures[:, 0, 0].sum() == 10


def test_no_strength_leaves_the_pictures_alone_and_much_keeps_them_in_range():
    clean = torch.rand(12, 96, 192) * 255
    pictures = clean.clone()
    degrade(pictures, AugmentSettings(strength=0))
    assert torch.equal(pictures, clean)
    degrade(pictures, AugmentSettings(strength=100))
    assert ((pictures >= 0) & (pictures <= 255)).all()
    assert (pictures != clean).flatten(1).any(1).all()


def test_a_distant_camera_moves_nothing():
    y, x = torch.meshgrid(torch.arange(96.0), torch.arange(192.0), indexing="ij")
    spot = torch.exp(-((x - 150.3) ** 2 + (y - 57.6) ** 2) / 50).expand(4, -1, -1)
    scale = torch.tensor([0.36, 0.5, 0.77, 1.0])[:, None, None]
    seen = transforms.enlarge(transforms.shrink(spot, scale, 1.4), scale)
    for along, expected in ((x, 150.3), (y, 57.6)):
        assert ((seen * along).sum((1, 2)) / seen.sum((1, 2))).tolist() == pytest.approx([expected] * 4, abs=0.05)


def test_compression_costs_about_what_jpeg_does():
    picture = cv2.GaussianBlur(np.random.default_rng(0).integers(256, size=(96, 192), dtype=np.uint8), (0, 0), 1.2)
    jpegs = [cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1] for quality in (95, 15)]
    least, most = (cv2.absdiff(cv2.imdecode(jpeg, 0), picture).mean() for jpeg in jpegs)
    pictures = torch.tensor(picture).float().expand(20, -1, -1)
    costs = (transforms.compression(pictures) - pictures).abs().mean((1, 2))
    assert least < costs.min() < costs.max() < most


def test_augmentation_never_reads_a_value_back_from_the_device(tmp_path):
    """Tensors on the meta device have no values, and do not mix with the CPU's."""
    batch = Loader(open_dataset([write_cartoons(tmp_path, 1, 2)]), torch.device("meta")).load(np.zeros(500, int))
    assert augmented_strips(batch, AugmentSettings()).pictures.shape == (500, 96, 192)
