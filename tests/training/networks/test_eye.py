import pytest
import torch

from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings


@pytest.mark.parametrize("opinions", [True, False])
def test_a_mirrored_strip_gives_the_mirrored_answer(opinions):
    torch.manual_seed(0)
    strips = torch.rand(3, 96, 192) * 255
    network = EyeNetwork(EyeNetworkSettings(opinions=opinions))
    with torch.no_grad():
        seen, mirrored = network(strips), network(strips.flip(2))
    assert seen.angles_rad.std(0).min() > 1e-4
    torch.testing.assert_close(mirrored.angles_rad, seen.angles_rad * torch.tensor([-1, 1]))
    torch.testing.assert_close(mirrored.eye_angles_rad, seen.eye_angles_rad.flip(1) * torch.tensor([-1, 1]))
    torch.testing.assert_close(mirrored.error_rad, seen.error_rad)
    torch.testing.assert_close(mirrored.openness, seen.openness.flip(1))
    torch.testing.assert_close(mirrored.features, seen.features.flip(1))
