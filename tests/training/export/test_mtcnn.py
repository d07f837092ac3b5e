import numpy as np
import pytest
import torch
from facenet_pytorch.models.mtcnn import MTCNN, ONet, PNet, RNet
from tests.face.scenes import first_image

from gazeline.face.detector import FaceDetector
from gazeline.runtime import SHIPPED_MODELS, Network
from gazeline_training.export.mtcnn import export_mtcnn, older_weights


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    export_mtcnn(folder := tmp_path_factory.mktemp("mtcnn"))
    return folder


@pytest.mark.parametrize("shipped", [True, False], ids=["shipped", "exported"])
@pytest.mark.parametrize(
    ("stage", "original", "shape"),
    [("propose", PNet, (37, 50)), ("refine", RNet, (24, 24)), ("output", ONet, (48, 48))],
)
def test_each_network_agrees_with_facenet_pytorch(exported, shipped, stage, original, shape):
    images = np.random.default_rng(0).integers(0, 256, (3, *shape, 3), np.uint8)
    with torch.no_grad(), older_weights():
        *regressions, classes = original()((torch.tensor(images).flip(3).permute(0, 3, 1, 2) - 127.5) / 128)
    found = Network((SHIPPED_MODELS if shipped else exported) / f"mtcnn_{stage}.onnx", "cpu").run(image=images)
    for ours, theirs in zip(found.values(), [classes[:, 1:], *regressions], strict=True):
        assert ours == pytest.approx(theirs.numpy(), abs=1e-5)


def test_the_whole_cascade_finds_facenet_pytorchs_five_points(demo_clip):
    image = first_image(demo_clip)
    with older_weights():
        expected_px = MTCNN(min_face_size=60).detect(image[..., ::-1], landmarks=True)[2].astype(float)
    eye_spacing_px = expected_px[0, 1, 0] - expected_px[0, 0, 0]
    assert FaceDetector().detect(image, 60) == pytest.approx(expected_px, abs=0.06 * eye_spacing_px)
