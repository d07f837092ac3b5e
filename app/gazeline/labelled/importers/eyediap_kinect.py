"""EYEDIAP's Kinect: its calibration files, and depth unpacked from video and registered to the colour camera."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera

_NO_READING = 2047
_FARTHEST_MM = 10_000


@dataclass(frozen=True, eq=False)
class Sensor:
    camera: Camera
    size_px: tuple[int, int]
    camera_to_world: np.ndarray
    position_mm: np.ndarray
    sections: dict[str, np.ndarray]

    def from_world(self, points_mm: np.ndarray) -> np.ndarray:
        return (points_mm - self.position_mm) @ self.camera_to_world


def read_sensor(path: Path) -> Sensor:
    """A calibration file: `[name]` lines, each followed by rows of numbers between semicolons. Lengths are metres."""
    pieces = re.split(r"\[(\w+)\]", path.read_text("utf-8", "replace"))
    try:
        sections = {
            name: np.array(body.replace(";", " ").split(), float)
            for name, body in zip(pieces[1::2], pieces[2::2], strict=True)
        }
        width_px, height_px = sections["resolution"].astype(int).tolist()
        camera = Camera(sections["intrinsics"].reshape(3, 3), sections.get("distorsion", np.zeros(5)))
        rotation, position_mm = sections["R"].reshape(3, 3), sections["T"].reshape(3) * 1000
    except (KeyError, ValueError) as error:
        raise GazelineError(f"{path}: not an EYEDIAP calibration file ({error})") from None
    return Sensor(camera, (width_px, height_px), rotation, position_mm, sections)


class DepthRegistration:
    """Called with a frame of `depth.mov`, gives millimetres along the colour camera's axis for each of its pixels."""

    def __init__(self, calibration: Path, colour: Sensor) -> None:
        depth = read_sensor(calibration)
        distortion = {"alpha": 2, "beta": np.prod(depth.size_px)} if "beta" in depth.sections else {}
        for name, size in {"k_coefficients": 2, **distortion}.items():
            if len(depth.sections.get(name, ())) != size:
                raise GazelineError(f"{calibration}: [{name}] must hold {size} numbers")
        self._depth, self._colour = depth, colour
        pixels = np.indices(depth.size_px[::-1])[::-1].reshape(2, -1).T
        self._rays = depth.camera.rays(pixels) @ depth.camera_to_world.T @ colour.camera_to_world
        self._offset_mm = colour.from_world(depth.position_mm)

    def __call__(self, packed: np.ndarray) -> np.ndarray:
        if packed.shape[1::-1] != self._depth.size_px:
            raise GazelineError("depth.mov is not of the size that depth_calibration.txt gives")
        z_mm = self._unpack_mm(packed.reshape(-1, 3))
        known = np.flatnonzero((z_mm > 0) & (z_mm < _FARTHEST_MM))
        points_mm = self._rays[known] * z_mm[known, None] + self._offset_mm
        x, y = np.rint(self._colour.camera.project(points_mm)).astype(int).T
        width, height = self._colour.size_px
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height) & (points_mm[:, 2] > 0)
        # Where two surfaces land on one pixel, the colour camera sees the nearer.
        empty = np.iinfo(np.uint16).max
        nearest_mm = np.full(height * width, empty, np.uint16)
        np.minimum.at(nearest_mm, (y * width + x)[inside], np.rint(points_mm[inside, 2]).astype(np.uint16))
        nearest_mm[nearest_mm == empty] = 0
        return nearest_mm.reshape(height, width)

    def _unpack_mm(self, pixels: np.ndarray) -> np.ndarray:
        """Blue holds a disparity's low eight bits, and the top of green its high three. Red marks burnt-in text."""
        blue, green, red = pixels.T
        disparity = blue + (green.astype(np.int32) << 3)
        valid = (disparity > 0) & (disparity < _NO_READING) & (red == 0)
        sections = self._depth.sections
        if "beta" in sections:
            # The disparity distortion of Herrera, Kannala and Heikkilä's Kinect calibration.
            disparity = disparity + sections["beta"] * np.exp(sections["alpha"][0] - sections["alpha"][1] * disparity)
        per_metre = sections["k_coefficients"][0] + sections["k_coefficients"][1] * disparity
        return np.divide(1000, per_metre, out=np.zeros(len(pixels)), where=valid & (per_metre > 0))
