"""Self-training: an earlier eye model labels clean pictures, and the new one must answer alike for spoiled copies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch

from gazeline.errors import GazelineError
from gazeline.gaze.status import UNSURE_DEG
from gazeline_training.angles import to_angles_rad
from gazeline_training.datasets.batches import Batch, Loader
from gazeline_training.datasets.dataset import Dataset
from gazeline_training.datasets.eye_warps import turned_eyes
from gazeline_training.datasets.strips import crop_labels, cut_strips, eye_middles_px
from gazeline_training.networks.eye import EyeNetwork
from gazeline_training.settings import Settings
from gazeline_training.work import progress

HOPELESS_DEG, HOPELESS_EVERY = 19.0, 6
"""A few pictures that the teacher cannot read at all are kept, so that the student stays unsure of their like."""
SHUT_GAP_MM, OPEN_GAP_MM = 0.5, 2.0
LENS_YAW_DEG = 4.0
LEAST_ROWS, MOST_GAIN_ROWS = 200, 2000
"""A teacher's gain and bias are not measured on fewer rows than the first, and its gain on no more than the second."""
_BATCH = 64


class TeacherSettings(Settings):
    model: str = ""
    """A run's folder. Empty for the eye model that training starts from, or else the shipped one."""
    shift_px: float = 0.0
    """Each label is then the mean of three views, about this far apart. One view's gaze has noise of its own."""
    portraits: bool = False
    """Whether many of the people look into the lens. The teacher's median pitch for those is then its bias."""
    error_share: float = 0.7
    """How wrong the labels are taken to be, as a share of the error that the teacher expects."""
    turned: float = 0.7
    """The share of pictures whose eyes are turned, by up to `turn_deg`, before either network sees them."""
    turn_deg: float = 13.0


@dataclass(frozen=True, eq=False)
class Teacher:
    network: EyeNetwork
    settings: TeacherSettings
    gain: tuple[float, float] = (1.0, 1.0)
    pitch_bias_rad: float = 0.0

    def without_shrinking(self, dataset: Dataset, rendered: np.ndarray) -> Self:
        """A network hedges towards zero, and its student would hedge again. Renders show by how much."""
        rows = rendered[:: math.ceil(len(rendered) / MOST_GAIN_ROWS) or 1]
        if len(rows) < LEAST_ROWS:
            return self
        labels = self._label_rows(dataset, rows)
        sure = labels["label_error_rad"] < self._error_rad(UNSURE_DEG)
        if sure.sum() < LEAST_ROWS:
            return self
        read, true = (_angles_rad(gaze[sure]).T for gaze in (labels["gaze"], dataset.labels["gaze"][rows]))
        yaw, pitch = (float(np.polyfit(*axis, 1)[0]) for axis in zip(true, read, strict=True))
        return replace(self, gain=(yaw, pitch))

    def label_dataset(self, dataset: Dataset, rows: np.ndarray) -> tuple[Self, np.ndarray]:
        """Write labels for these rows into the dataset. Gives the teacher less its bias, and the rows worth using."""
        labels = self._label_rows(dataset, rows)
        dataset.labels["label_error_rad"] = np.zeros(len(dataset), np.float32)
        for name, values in labels.items():
            dataset.labels[name][rows] = values
        sure = labels["label_error_rad"] < self._error_rad(UNSURE_DEG)
        if not sure.any():
            name = dataset.names[dataset.folders[rows[0]]]
            raise GazelineError(f"{name}: the teacher can read the eyes in none of its pictures")
        hopeless = (labels["label_error_rad"] > self._error_rad(HOPELESS_DEG)) & (rows % HOPELESS_EVERY == 0)
        yaw_rad, pitch_rad = _angles_rad(labels["gaze"][sure]).T
        into_lens = abs(yaw_rad) < math.radians(LENS_YAW_DEG)
        measurable = self.settings.portraits and into_lens.sum() >= LEAST_ROWS
        bias_rad = float(np.median(pitch_rad[into_lens])) if measurable else 0.0
        return replace(self, pitch_bias_rad=bias_rad), rows[sure | hopeless]

    def relabelled(self, batch: Batch) -> Batch:
        """The batch with the teacher's pictures varied and labelled afresh. Each of those is in it twice in a row."""
        firsts = 2 * batch["label_error_rad"][::2].nonzero()[:, 0]
        if not len(firsts):
            return batch
        self.network.to(firsts.device)
        own = {name: values[firsts] for name, values in batch.items()}
        crops = own["grey"] = own["grey"].float()
        if len(turned := (torch.rand(len(crops), device=crops.device) < self.settings.turned).nonzero()[:, 0]):
            crops[turned] = turned_eyes(crops[turned], own["marks_px"][turned].float(), self.settings.turn_deg)
        # The teacher doubts all narrow eyes. Those that a turn has narrowed keep the trust that their picture had.
        own = {"grey": crops, **self._label(own, self.settings.shift_px), "label_error_rad": own["label_error_rad"]}
        places = torch.stack([firsts, firsts + 1], 1).flatten()
        return batch | {
            name: batch[name].float().index_copy(0, places, values.repeat_interleave(2, 0))
            for name, values in own.items()
        }

    def _error_rad(self, expected_deg: float) -> float:
        return math.radians(expected_deg) * self.settings.error_share

    @torch.no_grad()
    def _label(self, batch: Batch, shift_px: float = 0.0) -> Batch:
        outputs = self.network(cut_strips(batch).pictures)
        views_rad = [outputs.angles_rad]
        if shift_px:
            eyes_px = eye_middles_px(batch)
            step_px = shift_px * torch.randn_like(eyes_px[:, :1])
            for each_px in step_px, -step_px:
                views_rad.append(self.network(cut_strips(batch, eyes_px + each_px).pictures).angles_rad)
        angles_rad = torch.stack(views_rad).mean(0) / outputs.angles_rad.new_tensor(self.gain)
        angles_rad[:, 1] -= self.pitch_bias_rad
        error_rad = outputs.error_rad * self.settings.error_share
        # A network that knows only renders calls most shut eyes open, but it does find their lids.
        openness = outputs.openness * ((outputs.lid_gaps_mm - SHUT_GAP_MM) / (OPEN_GAP_MM - SHUT_GAP_MM)).clamp(0, 1)
        unknown = (error_rad[:, None] > self._error_rad(UNSURE_DEG)) & (openness > 0.5)
        return crop_labels(batch, angles_rad, outputs.head_angles_rad.mean(1), outputs.landmarks_px) | {
            "openness": openness.masked_fill(unknown, math.nan),
            "label_error_rad": error_rad,
        }

    def _label_rows(self, dataset: Dataset, rows: np.ndarray) -> dict[str, np.ndarray]:
        pieces = np.split(rows, range(_BATCH, len(rows), _BATCH))
        batches: Iterator[Batch] = Loader(dataset, self.network.unmirror.device).stream(pieces)
        parts = [self._label(batch) for batch in progress(batches, "Labelling", len(pieces))]
        return {name: torch.cat([part[name] for part in parts]).cpu().numpy() for name in parts[0]}


def _angles_rad(directions: np.ndarray) -> np.ndarray:
    return to_angles_rad(torch.from_numpy(directions)).numpy()
