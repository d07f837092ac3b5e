import onnx
import pytest
import torch

from gazeline.errors import GazelineError
from gazeline.runtime import SHIPPED_MODELS, Network
from gazeline_training.export.eye import OUTPUTS, export_eye, load_eye
from gazeline_training.networks.encoders import EncoderSettings
from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings

STRIPS = torch.rand(3, 96, 192, generator=torch.Generator().manual_seed(0)) * 255


@pytest.fixture
def network():
    network = EyeNetwork(EyeNetworkSettings(encoder=EncoderSettings(widths=(8, 8, 8), depths=(0, 1, 0), outputs=16)))
    network(STRIPS)  # Moves the batch statistics off their starting values.
    return network


def test_the_one_file_gives_back_the_whole_network(tmp_path, network):
    export_eye(network, STRIPS, tmp_path / "eye.onnx", "drawings", "CC0")
    loaded, metadata = load_eye(tmp_path / "eye.onnx")
    assert loaded.settings == network.settings
    assert (metadata["training_data"], metadata["licence"]) == ("drawings", "CC0")
    for name, values in network.state_dict().items():
        assert name.endswith("num_batches_tracked") or torch.equal(loaded.state_dict()[name], values)


def test_the_shipped_weights_give_the_same_answers_in_torch():
    answers = Network(SHIPPED_MODELS / "eye.onnx", "cpu").run(strip=STRIPS.numpy())
    outputs = load_eye(SHIPPED_MODELS / "eye.onnx")[0](STRIPS)
    for name in OUTPUTS:
        assert getattr(outputs, name).detach().numpy() == pytest.approx(answers[name], abs=1e-3)


def test_an_export_that_differs_from_torch_is_not_written(tmp_path, network):
    network.read.register_forward_hook(lambda _, __, raw: raw if torch.onnx.is_in_onnx_export() else raw + 0.01)
    with pytest.raises(GazelineError, match="onnxruntime and torch disagree"):
        export_eye(network, STRIPS, tmp_path / "eye.onnx", "", "")
    assert not list(tmp_path.iterdir())


def test_other_files_are_refused(tmp_path, network):
    path = tmp_path / "eye.onnx"
    export_eye(network, STRIPS, path, "", "")
    model = onnx.load(path)
    del model.graph.initializer[0]
    onnx.save(model, path)
    with pytest.raises(GazelineError, match="weights do not fit"):
        load_eye(path)
    path.write_text("hello there")
    with pytest.raises(GazelineError, match="not an ONNX file"):
        load_eye(path)
    with pytest.raises(GazelineError, match="not a Gazeline eye model"):
        load_eye(SHIPPED_MODELS / "face_mesh.onnx")
