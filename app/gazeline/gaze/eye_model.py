"""The webcam model: one grey strip of both eyes in, gaze out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeline.face.observation import Observation
from gazeline.gaze.estimate import Estimate
from gazeline.gaze.strip import cut_strip
from gazeline.geometry.angles import to_direction
from gazeline.runtime import Network


class EyeModel:
    name = "eye"

    def __init__(self, path: Path, device: str = "auto", threads: int = 1) -> None:
        self._network = Network(path, device, threads, kind=self.name)
        self.fingerprint = self._network.fingerprint
        self._prepared: dict[Observation, Estimate] = {}

    @property
    def device(self) -> str:
        return self._network.device

    def estimate(self, observations: Sequence[Observation]) -> list[Estimate]:
        prepared = [estimate for face in observations if (estimate := self._prepared.get(face))]
        if len(prepared) == len(observations):
            return prepared
        strips, cameras_to_strips = zip(*map(cut_strip, observations), strict=True)
        return to_estimates(self._network.run(strip=np.array(strips, np.float32)), cameras_to_strips)

    def prepare(self, observations: Sequence[Observation]) -> None:
        self._prepared = dict(zip(observations, self.estimate(observations), strict=True))

    def reset(self) -> None:
        self._prepared = {}


def to_estimates(outputs: dict[str, np.ndarray], cameras_to_strips: Sequence[np.ndarray]) -> list[Estimate]:
    """A network's outputs, which are in each strip's axes, as Estimates."""
    angles_rad = np.concatenate([outputs["angles_rad"][:, None], outputs["eye_angles_rad"]], 1)
    directions = to_direction(angles_rad) @ np.array(cameras_to_strips)
    return [
        Estimate(
            direction=directions[face, 0],
            uncertainty_deg=float(np.degrees(outputs["error_rad"][face])),
            eye_directions=directions[face, 1:],
            eye_uncertainty_deg=np.degrees(outputs["eye_error_rad"][face]),
            openness=outputs["openness"][face],
            features=outputs["features"][face],
            lid_gaps_mm=outputs["lid_gaps_mm"][face] if "lid_gaps_mm" in outputs else None,
        )
        for face in range(len(directions))
    ]
