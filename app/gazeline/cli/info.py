"""`gazeline info`."""

import platform
from collections.abc import Iterator

from gazeline import __version__
from gazeline.cli import options

_LIBRARIES = ("onnxruntime", "onnxruntime-gpu", "opencv-python-headless", "av", "numpy", "PySide6-Essentials")
_EXTRAS = {"realsense": "pyrealsense2", "lsl": "pylsl", "train": "lightning"}


def info(model: options.ModelOption = "auto", device: options.DeviceOption = "auto") -> None:
    """Show versions, cameras, the device really in use, models, and where profiles live."""
    from gazeline.calibration.store import profile_names
    from gazeline.gaze.loading import load_model
    from gazeline.sources import list_cameras
    from gazeline.storage.folders import profiles_dir

    in_use = load_model(model, device)
    sections = {
        "Gazeline": [f"{__version__} on Python {platform.python_version()}, {platform.platform()}"],
        "Libraries": [f"{name} {version}" for name in _LIBRARIES if (version := _version(name))],
        "Extras": [f"{extra}: {'installed' if _version(name) else 'not installed'}" for extra, name in _EXTRAS.items()],
        "Device": [in_use.device],
        "Gaze model": [f"{in_use.name} ({in_use.fingerprint})"],
        "Models": list(_shipped_models()),
        "Cameras": [f"{camera.spec}: {camera.name}" for camera in list_cameras()] or ["none found"],
        "Profiles": [f"in {profiles_dir()}", *profile_names()],
    }
    for title, lines in sections.items():
        print(f"{title:12}" + f"\n{'':12}".join(lines))


def _version(distribution: str) -> str | None:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(distribution)
    except PackageNotFoundError:
        return None


def _shipped_models() -> Iterator[str]:
    from gazeline.runtime import SHIPPED_MODELS

    yield f"in {SHIPPED_MODELS}"
    for path in sorted(SHIPPED_MODELS.glob("*.onnx")):
        yield f"{path.name} ({path.stat().st_size / 1e6:.2f} MB)"
