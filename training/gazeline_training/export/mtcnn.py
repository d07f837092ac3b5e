"""facenet-pytorch's three MTCNN networks as ONNX.

python -m gazeline_training.export.mtcnn models
"""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import typer
from facenet_pytorch.models.mtcnn import ONet, PNet, RNet
from torch import nn

from gazeline_training.export.graph import Graph

_CHANNEL_BLOCK = 16
_CREDIT = {"source": "facenet-pytorch 2.5.3", "licence": "MIT"}


@contextmanager
def older_weights() -> Iterator[None]:
    """facenet-pytorch's own files are pickles of a kind that torch opens only when it is told to trust them."""
    with patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1"), warnings.catch_warnings(action="ignore"):
        yield


def export_mtcnn(folder: Path) -> None:
    """Write mtcnn_propose.onnx, mtcnn_refine.onnx and mtcnn_output.onnx into FOLDER."""
    with older_weights():
        pnet, rnet, onet = PNet(), RNet(), ONet()
    graph = _network(pnet, pnet.conv4_1, {"box": pnet.conv4_2})
    maps = {"score": (1, "rows", "columns"), "box": (4, "rows", "columns")}
    graph.save(folder / "mtcnn_propose.onnx", ("height", "width"), maps, **_CREDIT)
    graph = _network(rnet, rnet.dense5_1, {"box": rnet.dense5_2})
    graph.save(folder / "mtcnn_refine.onnx", (24, 24), {"score": (1,), "box": (4,)}, **_CREDIT)
    graph = _network(onet, onet.dense6_1, {"box": onet.dense6_2, "points": onet.dense6_3})
    graph.save(folder / "mtcnn_output.onnx", (48, 48), {"score": (1,), "box": (4,), "points": (10,)}, **_CREDIT)


def _network(original: nn.Module, classifier: nn.Module, regressors: dict[str, nn.Module]) -> Graph:
    graph = Graph()
    features, channels, flat = graph.picture(), 3, False
    for layer in original.children():
        if layer is classifier:
            break
        if isinstance(layer, nn.Conv2d):
            weight, bias = _parameters(layer)
            if layer is original.conv1:  # the original reads red first, as (value - 127.5) / 128
                weight, bias = weight[:, ::-1] / 128, bias - weight.sum((1, 2, 3)) * 127.5 / 128
            # Idle channels fill up onnxruntime's blocks, which is faster than leaving its blocked layout.
            idle = -len(bias) % _CHANNEL_BLOCK
            weight = np.pad(weight, [(0, idle), (0, channels - weight.shape[1]), (0, 0), (0, 0)])
            features, channels = graph.Conv(features, weight, np.pad(bias, (0, idle))), len(weight)
        elif isinstance(layer, nn.MaxPool2d):
            size, stride = [layer.kernel_size] * 2, [layer.stride] * 2
            features = graph.MaxPool(features, kernel_shape=size, strides=stride, ceil_mode=1)
        elif isinstance(layer, nn.Linear):
            features, flat = graph.Flatten(graph.Transpose(features, perm=[0, 3, 2, 1])), True
            features = graph.Gemm(features, *_parameters(layer), transB=1)
        elif flat:
            features = graph.PRelu(features, *_parameters(layer))
        else:
            (slopes,) = _parameters(layer)
            features = graph.prelu(features, np.pad(slopes, (0, channels - len(slopes))))

    def head(weight: np.ndarray, bias: np.ndarray, output: str | None = None) -> str:
        if flat:
            return graph.Gemm(features, weight, bias, transB=1, output=output)
        return graph.Conv(features, weight, bias, output=output)

    # A softmax over two classes is the sigmoid of their difference.
    weight, bias = _parameters(classifier)
    graph.Sigmoid(head(np.diff(weight, axis=0), np.diff(bias)), output="score")
    for name, regressor in regressors.items():
        weight, bias = _parameters(regressor)
        head(weight, bias, name)
    return graph


def _parameters(layer: nn.Module) -> list[np.ndarray]:
    return [parameter.detach().numpy() for parameter in layer.parameters()]


if __name__ == "__main__":
    typer.run(export_mtcnn)
