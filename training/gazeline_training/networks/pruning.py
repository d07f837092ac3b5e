"""A quicker eye network from a trained one. It needs training again before it is as good."""

import math

import torch
from torch import Tensor

from gazeline.errors import GazelineError
from gazeline_training.networks.encoders import Residual
from gazeline_training.networks.eye import EyeNetwork

_STANDARD_NORMAL = math.sqrt(2) * torch.linspace(-0.99, 0.99, 100).erfinv()


def pruned(network: EyeNetwork, branches: tuple[int, ...]) -> EyeNetwork:
    """A copy whose residual blocks keep only so many channels: those that add most to their output."""
    settings = network.settings.updated({"encoder": {"branches": branches}})
    smaller, weights = EyeNetwork(settings), network.state_dict()
    for name, block in smaller.encoder.named_modules(prefix="encoder"):
        if isinstance(block, Residual):
            _keep_strongest(weights, f"{name}.branch.", len(block.branch.get_parameter("0.weight")))
    smaller.load_state_dict(weights)
    return smaller


def _keep_strongest(weights: dict[str, Tensor], prefix: str, count: int) -> None:
    scale, shift, onward = (weights[prefix + name] for name in ("1.weight", "1.bias", "3.weight"))
    if count > len(scale):
        raise GazelineError(f"a block of {len(scale)} channels cannot be pruned to {count}")
    spread = (scale[:, None] * _STANDARD_NORMAL + shift[:, None]).relu().std(1)
    kept = (spread * onward.transpose(0, 1).flatten(1).norm(dim=1)).topk(count).indices
    for name in "0.weight", "1.weight", "1.bias", "1.running_mean", "1.running_var":
        weights[prefix + name] = weights[prefix + name][kept]
    weights[prefix + "3.weight"] = onward[:, kept]
