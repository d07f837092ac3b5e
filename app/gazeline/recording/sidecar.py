"""What a recording was made with: a small JSON file beside its CSV."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from gazeline.errors import GazelineError
from gazeline.recording.outputs import SIDECAR_SUFFIX
from gazeline.storage.text import read_text

Length = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class ClockInfo(BaseModel):
    name: str
    """The clock of `time_s`, in the gaze and in the markers."""
    time_s: float
    utc: datetime
    """When that clock read `time_s`."""


class ModelInfo(BaseModel):
    name: str
    fingerprint: str
    device: str


class CameraInfo(BaseModel):
    size_px: tuple[int, int]
    camera_matrix: list[list[float]]
    dist_coeff: list[float]
    assumed: bool
    has_depth: bool


class ScreenInfo(BaseModel):
    """Lengths are the calibration's estimates."""

    name: str
    size_px: tuple[int, int]
    size_mm: tuple[Length, Length]
    distance_mm: Length
    """The mean distance of the eyes from the screen's plane."""


class ValidationInfo(BaseModel):
    accuracy_deg: float
    accuracy_px: float
    precision_deg: float
    precision_px: float
    targets: int


class ProfileInfo(BaseModel):
    name: str
    eye: str
    validation: ValidationInfo | None


class VideoInfo(BaseModel):
    file: str
    camera_file: str
    start_s: float
    """The `time_s` of the video's time 0."""
    missing_frames: int = 0
    """Those that have their rows but no picture, because the disk was too far behind."""


class ScreenVideoInfo(BaseModel):
    file: str
    start_s: float
    """The `time_s` of the video's time 0."""


class SeatChange(BaseModel):
    """From `time_s` on, this face is in the user's seat."""

    time_s: float
    face_id: int
    checked: bool
    """False while it may be somebody else: it came to an empty seat, and has passed no check since."""


class StudyInfo(BaseModel):
    """How the stimuli were shown."""

    seed: int | None = None
    """Of their order; None if they were not shuffled."""
    seconds: float | None = None
    drift_deg: list[float] = []
    """The error at each fixation cross, before any correction."""


class Sidecar(BaseModel):
    format_version: Literal[1] = 1
    versions: dict[str, str]
    source: str
    clock: ClockInfo
    model: ModelInfo
    smoothing: float
    camera: CameraInfo
    screen: ScreenInfo | None
    profile: ProfileInfo | None
    video: VideoInfo | None
    frames: int | None
    """None in a recording that was cut short by a crash, a kill or a full disk."""
    seat: list[SeatChange] = []
    screen_video: ScreenVideoInfo | None = None
    study: StudyInfo | None = None


def sidecar_beside(path: Path) -> Sidecar | None:
    """That of the recording to which a CSV or a camera's video belongs, if it has one."""
    own = path.with_suffix(SIDECAR_SUFFIX)
    return read_sidecar(own) if own.exists() else None


def read_sidecar(path: Path) -> Sidecar:
    try:
        return Sidecar.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise GazelineError(f"{path}: not a sidecar that this version reads ({where}: {first['msg']})") from None
