"""`gazeline.geometry.angles` for batches of tensors."""

import torch
from torch import Tensor


def to_angles_rad(directions: Tensor) -> Tensor:
    """(..., 3) directions as (..., 2) yaw and pitch."""
    x, y, z = directions.unbind(-1)
    return torch.stack([torch.atan2(x, -z), torch.atan2(-y, torch.hypot(x, z))], -1)


def to_directions(angles_rad: Tensor) -> Tensor:
    """(..., 2) yaw and pitch as (..., 3) unit vectors."""
    yaw, pitch = angles_rad.unbind(-1)
    return torch.stack([yaw.sin() * pitch.cos(), -pitch.sin(), -yaw.cos() * pitch.cos()], -1)


def rolled(directions: Tensor, roll_rad: Tensor) -> Tensor:
    """(..., 3) directions, each turned clockwise in the image by its own angle."""
    x, y, z = directions.unbind(-1)
    sin, cos = roll_rad.sin(), roll_rad.cos()
    return torch.stack([cos * x - sin * y, sin * x + cos * y, z], -1)


def separation_rad(angles_rad: Tensor, true_angles_rad: Tensor) -> Tensor:
    """The angle between nearby directions given as (..., 2) yaw and pitch, with a finite gradient at zero."""
    yaw, pitch = (angles_rad - true_angles_rad).unbind(-1)
    return ((yaw * true_angles_rad[..., 1].cos()) ** 2 + pitch**2 + 1e-6).sqrt()
