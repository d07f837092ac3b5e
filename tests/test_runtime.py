from types import SimpleNamespace

import cv2
import numpy as np
import onnxruntime
import pytest

from gazeline.errors import GazelineError
from gazeline.runtime import SHIPPED_MODELS, Network
from gazeline.sources import open_source

MODEL = SHIPPED_MODELS / "mtcnn_propose.onnx"
EYE = SHIPPED_MODELS / "eye.onnx"


def strips(count):
    shape = Network(EYE, "cpu").input_shapes["strip"][1:]
    return np.random.default_rng(0).uniform(0, 255, (count, *shape)).astype(np.float32)


@pytest.fixture
def still(demo_clip, tmp_path):
    with open_source(demo_clip) as clip:
        cv2.imwrite(str(tmp_path / "face.png"), next(iter(clip)).image)
    return tmp_path / "face.png"


@pytest.fixture
def cpu_build(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])


@pytest.fixture
def gpu_build_without_cuda(monkeypatch):
    """It lists CUDA, and opens every model on the CPU without a word."""
    real = onnxruntime.InferenceSession
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(
        onnxruntime, "InferenceSession", lambda model, *_, **__: real(model, None, ["CPUExecutionProvider"])
    )


@pytest.fixture
def card(monkeypatch):
    """CUDA opens every model, and runs it until `failure` is set. Loading its libraries prints, as it really does."""
    card = SimpleNamespace(failure=None, batches=[])

    class Session(onnxruntime.InferenceSession):
        def __init__(self, model, options, providers, **more):
            super().__init__(model, options, ["CPUExecutionProvider"], **more)
            self.on_cuda = providers[0][0] == "CUDAExecutionProvider"

        def get_providers(self):
            return ["CUDAExecutionProvider"] * self.on_cuda + ["CPUExecutionProvider"]

        def run(self, outputs, inputs):
            if self.on_cuda and card.failure:
                raise RuntimeError(f"[ONNXRuntimeError] : 1 : FAIL : Non-zero status code\n{card.failure}")
            card.batches += {len(values) for values in inputs.values() if self.on_cuda}
            return super().run(outputs, inputs)

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load libcudnn.so.9: no such file"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    return card


def test_a_model_that_opens_on_cuda_and_fails_its_first_run_leaves_the_csv_clean(card, cli, still, caplog):
    card.failure = "no kernel image is available for execution on the device"
    on_cpu, auto, cuda = (cli("track", still, "--device", device) for device in ("cpu", "auto", "cuda"))
    assert (auto.code, auto.out) == (0, on_cpu.out) and ",ok," in auto.out
    assert card.failure in caplog.text and "running on the CPU" in caplog.text
    assert (cuda.code, cuda.out, cuda.err.count("\n")) == (1, "", 1)
    assert card.failure in cuda.err and "driver 580" in cuda.err


def test_cuda_that_fails_later_hands_over_to_the_cpu_only_under_auto(card):
    auto, cuda, strip = Network(EYE, "auto"), Network(EYE, "cuda"), strips(1)
    assert auto.device == "cuda"
    before, card.failure = auto.run(strip=strip)["angles_rad"], "out of memory"
    assert auto.run(strip=strip)["angles_rad"] == pytest.approx(before) and auto.device == "cpu"
    with pytest.raises(GazelineError, match="CUDA has failed: out of memory"):
        cuda.run(strip=strip)


def test_cuda_sees_one_size_of_batch_however_many_faces_there_are(card):
    given, expected = (Network(EYE, device).run(strip=strips(3)) for device in ("cuda", "cpu"))
    assert set(card.batches) == {1}
    assert all(given[name] == pytest.approx(values, abs=1e-3) for name, values in expected.items())


def test_the_cpu_build_runs_auto_quietly_and_refuses_cuda(cpu_build, caplog):
    assert Network(MODEL, "auto").device == "cpu"
    assert not caplog.records
    with pytest.raises(GazelineError, match="this onnxruntime is the CPU build"):
        Network(MODEL, "cuda")


def test_a_silent_fall_to_the_cpu_is_noticed(gpu_build_without_cuda, caplog):
    assert Network(MODEL, "auto").device == "cpu"
    assert "running on the CPU" in caplog.text
    with pytest.raises(GazelineError, match="could not load the CUDA and cuDNN libraries"):
        Network(MODEL, "cuda")


@pytest.mark.parametrize("content", [b"", b"not a model", MODEL.read_bytes()[:9000]], ids=["empty", "text", "cut"])
def test_a_damaged_model_gets_one_line(tmp_path, content):
    (path := tmp_path / "eye.onnx").write_bytes(content)
    with pytest.raises(GazelineError, match=r"\A[^\n]*eye\.onnx: not a model that can be run[^\n]*\Z"):
        Network(path, "cpu")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"kind": "eye"}, "not a Gazeline eye model"), ({"device": "tpu"}, "unknown device"), ({"threads": 0}, "threads")],
)
def test_wrong_arguments_are_named(arguments, message):
    with pytest.raises(GazelineError, match=message):
        Network(MODEL, **arguments)
