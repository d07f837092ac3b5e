"""A trained network as one ONNX file, which onnxruntime runs and training can start from again.

Batch normalisation is left unfolded and weights keep their torch names; onnxruntime folds it on opening.
"""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from torch import Tensor, nn

from gazeline.errors import GazelineError, naming
from gazeline.runtime import FORMAT_VERSION, Network
from gazeline_training.export.branch import all_weights

OPSET = 17
TOLERANCE = 1e-3


class _Chosen(nn.Module):
    def __init__(self, network: nn.Module, names: Sequence[str]) -> None:
        super().__init__()
        self.network, self._names = network, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(*inputs)
        return tuple(getattr(outputs, name) for name in self._names)


def describe(kind: str, network: Any, preprocessing: str, training_data: str, licence: str) -> dict[str, str]:
    about = {"preprocessing": preprocessing, "training_data": training_data, "licence": licence}
    return {"kind": kind, "network": network.settings.model_dump_json(), **about}


def export(
    network: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], path: Path, metadata: Mapping[str, str]
) -> None:
    """Write `path`, but only if onnxruntime gives torch's answers for `inputs`, which are batches of two or more.

    The network returns a named tuple, of which `outputs` are kept. `metadata` is from `describe`.
    """
    chosen = _Chosen(network, outputs).cpu().eval()
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # The tracing exporter, because it can be told to neither fold nor merge the weights.
        torch.onnx.export(
            chosen,
            tuple(values[:1] for values in inputs.values()),
            stream,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {0: "batch"} for name in (*inputs, *outputs)},
            opset_version=OPSET,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
            dynamo=False,
        )
    model = onnx.load_from_string(stream.getvalue())
    del model.graph.input[len(inputs) :]
    onnx.helper.set_model_props(model, {"format_version": FORMAT_VERSION, **metadata})
    draft = path.with_suffix(".draft")
    try:
        with naming(path):
            draft.write_bytes(model.SerializeToString())
        answers = Network(draft, "cpu").run(**{name: values.numpy() for name, values in inputs.items()})
        with torch.no_grad():
            for name, expected in zip(outputs, chosen(*inputs.values()), strict=True):
                if not expected.isfinite().all():
                    raise GazelineError(f"{path}: not written, as training diverged; lower learning_rate")
                if not np.allclose(answers[name], expected.numpy(), rtol=TOLERANCE, atol=TOLERANCE):
                    raise GazelineError(f"{path}: not written, as onnxruntime and torch disagree on {name}")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_export(path: Path, kind: str) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The weights and metadata of a file that `export` wrote. Only numbers and text are read."""
    try:
        model = onnx.load_from_string(path.read_bytes())
    except DecodeError:
        raise GazelineError(f"{path}: not an ONNX file") from None
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    tensors = [tensor for tensor in all_weights(model.graph) if tensor.data_location != onnx.TensorProto.EXTERNAL]
    if (metadata.get("kind"), metadata.get("format_version")) != (kind, FORMAT_VERSION):
        raise GazelineError(f"{path}: not a Gazeline {kind} model of format version {FORMAT_VERSION}")
    weights = {each.name.removeprefix("network."): torch.tensor(onnx.numpy_helper.to_array(each)) for each in tensors}
    return weights, metadata


def load_weights(network: nn.Module, weights: Mapping[str, Tensor], path: Path) -> None:
    try:
        network.load_state_dict(dict(weights))
    except RuntimeError:
        raise GazelineError(f"{path}: its weights do not fit the network that it describes") from None
