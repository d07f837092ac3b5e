"""Writing a measured lens: to a file of the user's, or where its camera will find it."""

from pathlib import Path

from gazeline.errors import GazelineError, naming
from gazeline.lens.fit import LensFit
from gazeline.sources.camera_file import camera_text
from gazeline.sources.lens import lens_file, turned, turned_size
from gazeline.storage.atomic import write_atomically
from gazeline.storage.outputs import Kind, file_head

AFTERWARDS = "It is used for this camera from now on. Calibrate your gaze again, since distances have changed."

_STAMP = "# Made by gazeline lens."
LENS = Kind("a camera file made by `gazeline lens`", lambda path: file_head(path).startswith(_STAMP.encode()))


def write_lens(path: Path, fit: LensFit, clockwise_deg: int = 0) -> None:
    camera, size_px = turned(fit.camera, fit.size_px, clockwise_deg), turned_size(fit.size_px, clockwise_deg)
    write_atomically(path, f"{_STAMP} {fit}.\n{camera_text(camera, size_px)}")


def keep_lens(camera_name: str, fit: LensFit, rotation_deg: int) -> Path:
    """`rotation_deg` is how the pictures were turned while it was measured."""
    write_lens(path := lens_file(camera_name), fit, -rotation_deg)
    return path


def forget_lens(camera_name: str) -> Path:
    """The file is set aside and not deleted. Returns where it went."""
    if not (path := lens_file(camera_name)).is_file():
        raise GazelineError(f"no lens has been measured for {camera_name}")
    with naming(path):
        return path.replace(path.with_suffix(".forgotten"))
