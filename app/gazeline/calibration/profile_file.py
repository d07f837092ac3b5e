"""A profile as bytes: a NumPy archive of its shots with a JSON header. Nothing in it is pickled.

The fit is not stored. It is quick, and always comes out the same from the same shots.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, PositiveInt

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.profile import Accuracy, Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.errors import GazelineError
from gazeline.face.observation import Observation
from gazeline.gaze.estimate import Estimate
from gazeline.geometry.camera import Camera

FORMAT_VERSION = 1
MAX_BYTES = 500_000_000

# The arrays that have a row for each shot. Any other field of an Observation or Estimate is read as its default.
_OBSERVED = ("eyes_mm", "head_to_camera", "camera_to_crop", "crop", "crop_corners_px")
_ESTIMATED = ("direction", "uncertainty_deg", "eye_directions", "eye_uncertainty_deg", "openness", "features")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError)


class _Camera(BaseModel):
    size_px: tuple[PositiveInt, PositiveInt]
    name: str
    assumed: bool


class _Display(BaseModel, from_attributes=True):
    size_px: tuple[PositiveInt, PositiveInt]
    size_mm: tuple[float, float] | None
    name: str


class _Validation(BaseModel, from_attributes=True):
    accuracy_deg: float
    accuracy_px: float
    precision_deg: float
    precision_px: float
    targets: int


class _Header(BaseModel):
    format_version: int
    fingerprint: str
    eye: Literal["both", "right", "left"]
    webcam: _Camera
    display: _Display | None
    validation: _Validation | None
    shots: PositiveInt
    """The rows after so many are the drift correction's."""


def encode(profile: Profile) -> bytes:
    shots, camera = profile.shots + profile.drift, profile.camera
    webcam = _Camera(size_px=camera.size_px, name=camera.name, assumed=camera.intrinsics.assumed)
    header = vars(profile) | {"format_version": FORMAT_VERSION, "webcam": webcam, "shots": len(profile.shots)}
    arrays: dict[str, Any] = {
        "header": _Header.model_validate(header).model_dump_json(),
        "camera_matrix": camera.intrinsics.matrix,
        "distortion": camera.intrinsics.distortion,
        **{name: [getattr(shot.observation, name) for shot in shots] for name in _OBSERVED},
        **{name: [getattr(shot.estimate, name) for shot in shots] for name in _ESTIMATED},
        **_sparse("crop_depth_mm", [shot.observation.crop_depth_mm for shot in shots]),
        **_sparse("known_direction", [shot.direction for shot in shots]),
        **_sparse("point_px", [shot.point_px for shot in shots]),
    }
    np.savez(content := io.BytesIO(), **arrays)
    return content.getvalue()


def read(path: Path) -> Profile:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise GazelineError(f"{path}: too large for a profile (over {MAX_BYTES // 10**6} MB)")
            arrays = {Path(each).stem: np.lib.format.read_array(archive.open(each)) for each in archive.namelist()}
        header = json.loads(arrays["header"].item())
        if header["format_version"] > FORMAT_VERSION:
            raise GazelineError(f"{path}: this profile was saved by a newer Gazeline; update to use it")
        return _decode(path, _Header(**header), arrays)
    except _DAMAGE as error:
        raise GazelineError(f"{path}: damaged, or not a profile; it is left as it is") from error


def _decode(path: Path, header: _Header, arrays: Mapping[str, np.ndarray]) -> Profile:
    depths, directions, points = (_dense(key, arrays) for key in ("crop_depth_mm", "known_direction", "point_px"))
    shots = tuple(
        Shot(
            Observation(0, None, crop_depth_mm=depths.get(i), **{key: arrays[key][i] for key in _OBSERVED}),
            Estimate(**{key: arrays[key][i] for key in _ESTIMATED}),
            directions.get(i),
            points.get(i),
        )
        for i in range(len(arrays["crop"]))
    )
    if header.shots > len(shots) or (points and not header.display):
        raise ValueError("the header does not agree with the shots")
    intrinsics = Camera(arrays["camera_matrix"], arrays["distortion"], header.webcam.assumed)
    return Profile(
        name=path.stem,
        path=path,
        shots=shots[: header.shots],
        fingerprint=header.fingerprint,
        camera=CameraIdentity(header.webcam.size_px, intrinsics, header.webcam.name),
        display=Display(**dict(header.display)) if header.display else None,
        eye=header.eye,
        validation=Accuracy(**dict(header.validation)) if header.validation else None,
        drift=shots[header.shots :],
    )


def _sparse(name: str, values: Sequence[Any]) -> dict[str, Any]:
    present = [index for index, value in enumerate(values) if value is not None]
    return {name: [values[index] for index in present], f"{name}_shots": np.array(present, int)}


def _dense(name: str, arrays: Mapping[str, np.ndarray]) -> dict[int, Any]:
    return dict(zip(arrays[f"{name}_shots"].tolist(), arrays[name], strict=True))
