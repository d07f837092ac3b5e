"""The streams cost several times what the eye network does, and what they add changes slowly. So it is held."""

import torch
from torch import Tensor

EVERY_S = 0.14


def due_frames(elapsed_s: Tensor, left_s: Tensor, every_s: float) -> tuple[Tensor, Tensor]:
    """Which frames of (B, T) clips the streams see, and the (B, 1) seconds that are then left until the next."""
    due = []
    for frame in range(int(elapsed_s.shape[1])):
        left_s = left_s - elapsed_s[:, frame : frame + 1]
        due.append(left_s <= 0)
        left_s = left_s.masked_fill(due[-1], every_s)
    return torch.cat(due, 1), left_s


def hold(fresh: Tensor, due: Tensor, before: Tensor) -> Tensor:
    """(B, T, N): for each frame, the values of the last one that was due. `before` stands for those of the clip."""
    held = [before]
    for frame in range(int(due.shape[1])):
        held.append(torch.where(due[:, frame, None], fresh[:, frame], held[-1]))
    return torch.stack(held[1:], 1)
