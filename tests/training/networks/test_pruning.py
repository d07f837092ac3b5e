import pytest
import torch

from gazeline.errors import GazelineError
from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings
from gazeline_training.networks.pruning import pruned


def test_channels_that_add_nothing_are_the_ones_to_go():
    torch.manual_seed(0)
    network, strips = EyeNetwork(EyeNetworkSettings()).eval(), torch.rand(3, 96, 192) * 255
    with torch.no_grad():
        network.get_parameter("encoder.stages.1.3.branch.3.weight")[:, ::2] = 0
        network.get_parameter("encoder.stages.2.3.branch.1.weight")[:64] = 0
        smaller = pruned(network, (32, 24, 32, 128)).eval()
        torch.testing.assert_close(smaller(strips).features, network(strips).features)
    assert smaller.get_parameter("encoder.stages.2.3.branch.0.weight").shape == (32, 96, 3, 3)
    EyeNetwork(smaller.settings).load_state_dict(smaller.state_dict())


@pytest.mark.parametrize(("branches", "cause"), [((32, 64, 96, 128), "cannot be pruned to 64"), ((8, 8), "each of")])
def test_a_shape_that_cannot_be_had_is_refused(branches, cause):
    with pytest.raises(GazelineError, match=cause):
        pruned(EyeNetwork(EyeNetworkSettings()), branches)
