"""Which rows make each step's batch, and getting them to the device before they are needed."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count

import numpy as np
import torch
from torch import Tensor

from gazeline_training.datasets.dataset import Dataset

BATCHES_AHEAD = 3
ROWS_IN_AN_UPLOAD = 2048

Batch = dict[str, Tensor]


def shuffled(rows: np.ndarray, size: int, seed: int, first: int = 0, stride: int = 1) -> Iterator[np.ndarray]:
    """Batches `first`, `first + stride` and so on of an endless run of epochs, so that any step can be resumed."""
    epoch, order = -1, rows
    for index in count(first, stride):
        epochs, places = np.divmod(np.arange(index * size, (index + 1) * size), len(rows))
        pieces = []
        for needed in np.unique(epochs).tolist():
            if needed != epoch:
                epoch, order = needed, np.random.default_rng([seed, needed]).permutation(rows)
            pieces.append(order[places[epochs == epoch]])
        yield np.concatenate(pieces)


class Loader:
    """Arrays of rows, of any shape, as tensors on a device."""

    def __init__(self, dataset: Dataset, device: torch.device, gpu_cache_share: float = 0.0) -> None:
        self._dataset, self._device = dataset, device
        self._held: Batch = {}
        size = len(dataset) * sum(layout.itemsize for layout in dataset.pictures.values())
        if device.type == "cuda" and size < gpu_cache_share * torch.cuda.mem_get_info(device)[0]:
            self.hold_pictures()

    def hold_pictures(self) -> None:
        """Copy every picture to the device once."""
        held: Batch = {}
        everything = np.arange(len(self._dataset))
        for batch in self.stream(np.split(everything, everything[ROWS_IN_AN_UPLOAD::ROWS_IN_AN_UPLOAD])):
            for name in self._dataset.pictures:
                if name not in held:
                    held[name] = batch[name].new_empty(len(everything), *batch[name].shape[1:])
                held[name][batch["row"]] = batch[name]
        self._held = held

    def stream(self, batches: Iterable[np.ndarray]) -> Iterator[Batch]:
        with ThreadPoolExecutor(BATCHES_AHEAD, "loader") as pool:
            waiting: deque[Future[Batch]] = deque()
            for rows in batches:
                waiting.append(pool.submit(self._gather, rows))
                if len(waiting) > BATCHES_AHEAD:
                    yield self._send(waiting.popleft().result())
            while waiting:
                yield self._send(waiting.popleft().result())

    def load(self, rows: np.ndarray) -> Batch:
        return self._send(self._gather(rows))

    def _gather(self, rows: np.ndarray) -> Batch:
        arrays = {"row": rows} | {name: values[rows] for name, values in self._dataset.labels.items()}
        arrays |= {name: self._dataset.read(name, rows) for name in self._dataset.pictures if name not in self._held}
        batch = {name: torch.from_numpy(values) for name, values in arrays.items()}
        if self._device.type != "cuda":
            return batch
        with torch.cuda.device(self._device):
            return {name: tensor.pin_memory() for name, tensor in batch.items()}

    def _send(self, batch: Batch) -> Batch:
        batch = {name: tensor.to(self._device, non_blocking=True) for name, tensor in batch.items()}
        return batch | {name: pictures[batch["row"]] for name, pictures in self._held.items()}
