"""The way in to RealSense cameras and recordings, whose library is an extra."""

from pathlib import Path

from gazeline.errors import GazelineError
from gazeline.sources.source import CameraChoice, Source, SourceSettings


def open_realsense(spec: str | Path, settings: SourceSettings) -> Source:
    """A Path is a recording; text is `realsense` or `realsense:SERIAL`."""
    try:
        from gazeline.sources.realsense_camera import RealSenseCamera
        from gazeline.sources.realsense_recording import RealSenseRecording
    except ModuleNotFoundError as error:
        raise GazelineError(f'{spec}: RealSense needs its library: pip install "gazeline[realsense]"') from error
    except ImportError as error:
        raise GazelineError(
            f"{spec}: pyrealsense2 does not load: {error}. On Debian and Ubuntu, install libusb-1.0-0"
        ) from error
    if isinstance(spec, Path):
        return RealSenseRecording(spec, settings)
    return RealSenseCamera(spec.partition(":")[2], settings)


def list_realsenses() -> list[CameraChoice]:
    """Empty where the library or the cameras cannot be reached; `open_realsense` then says why."""
    try:
        from gazeline.sources.realsense_camera import connected, name_of

        return [CameraChoice(f"realsense:{serial}", name_of(device)) for serial, device in connected().items()]
    except ImportError, GazelineError:
        return []
