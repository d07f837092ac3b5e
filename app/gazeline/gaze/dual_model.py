"""The depth camera's model: colour and depth streams and an LSTM, run one step a frame."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeline.face.observation import Observation
from gazeline.gaze.estimate import Estimate
from gazeline.gaze.eye_model import to_estimates
from gazeline.gaze.planes import cut_planes
from gazeline.gaze.strip import cut_strip
from gazeline.runtime import Network

LONGEST_GAP_S = 0.5


class DualModel:
    """Each face has its own state, which is dropped when the face is missed or time jumps. Depth may be missing."""

    name = "dual"

    def __init__(self, path: Path, device: str = "auto", threads: int = 1) -> None:
        self._network = Network(path, device, threads, kind=self.name)
        self.fingerprint = self._network.fingerprint
        self._blank = np.zeros(self._network.input_shapes["state"][1], np.float32)
        self._states: dict[int, tuple[float, np.ndarray]] = {}

    @property
    def device(self) -> str:
        return self._network.device

    def estimate(self, observations: Sequence[Observation]) -> list[Estimate]:
        if not observations:
            self.reset()
            return []
        strips, cameras_to_strips = zip(*map(cut_strip, observations), strict=True)
        elapsed_s, states = zip(*map(self._recall, observations), strict=True)
        outputs = self._network.run(
            strip=np.array(strips, np.float32),
            planes=np.array([cut_planes(observation) for observation in observations], np.float32),
            elapsed_s=np.array(elapsed_s, np.float32),
            state=np.array(states),
        )
        # Calibration estimates stills between a camera's frames, and must not wipe that camera's memory.
        if any(observation.time_s is not None for observation in observations):
            self._states = {
                observation.face_id: (observation.time_s, state)
                for observation, state in zip(observations, outputs["next_state"], strict=True)
                if observation.time_s is not None
            }
        return to_estimates(outputs, cameras_to_strips)

    def prepare(self, observations: Sequence[Observation]) -> None:
        """Each frame needs the state that the one before leaves."""

    def reset(self) -> None:
        self._states = {}

    def _recall(self, observation: Observation) -> tuple[float, np.ndarray]:
        """The time since this face was last seen and its state then; zeros for a still or a new face."""
        if observation.time_s is not None and (last := self._states.get(observation.face_id)):
            last_s, state = last
            if 0 < observation.time_s - last_s <= LONGEST_GAP_S:
                return observation.time_s - last_s, state
        return 0.0, self._blank
