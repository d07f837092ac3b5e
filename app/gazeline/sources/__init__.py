"""Where frames come from: webcams, RealSense cameras and recordings, videos and stills."""

import re
from pathlib import Path

from gazeline.errors import GazelineError
from gazeline.sources.source import DEFAULT_SETTINGS, STILL_SUFFIXES, CameraChoice, Source, SourceSettings

__all__ = ["CameraChoice", "Source", "SourceSettings", "SourceSpec", "is_camera", "list_cameras", "open_source"]

SourceSpec = int | str | Path
"""A camera's number, `realsense[:SERIAL]`, a RealSense recording, a video, an image or a folder of images."""

# Each reader is imported when it is chosen, so that none adds to another's start-up time.


def open_source(spec: SourceSpec, settings: SourceSettings = DEFAULT_SETTINGS) -> Source:
    text, path = str(spec), Path(str(spec)).expanduser()
    if is_camera(spec) and text.isdecimal():
        from gazeline.sources.webcam import Webcam

        return Webcam(int(text), settings)
    if is_camera(spec) or path.suffix.lower() in (".db3", ".bag"):
        from gazeline.sources.realsense import open_realsense

        return open_realsense(text if is_camera(spec) else path, settings)
    if not text or not path.exists():
        raise GazelineError(f"{text or repr(text)}: no such file or folder")
    if path.is_dir() or path.suffix.lower() in STILL_SUFFIXES:
        from gazeline.sources.images import Stills

        return Stills(path, settings)
    from gazeline.sources.video import Video

    return Video(path, settings)


def is_camera(spec: SourceSpec) -> bool:
    """Whether `spec` names a live camera. A Path never does, nor does a long number such as a date."""
    return not isinstance(spec, Path) and bool(re.fullmatch(r"\d{1,3}|realsense(:.*)?", str(spec), re.IGNORECASE))


def list_cameras() -> list[CameraChoice]:
    """RealSense cameras first, so that one is opened with its depth rather than as a webcam."""
    from gazeline.sources.realsense import list_realsenses
    from gazeline.sources.webcam import list_webcams

    return list_realsenses() + list_webcams()
