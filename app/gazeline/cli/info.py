"""`gazeline info`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote

from typer import Option

from gazeline.cli import options
from gazeline.cli.console import say
from gazeline.errors import GazelineError, describe

if TYPE_CHECKING:
    from gazeline.sources import CameraChoice

_NO_CAMERA = "no camera was found. Plug one in, and see that the system's settings allow it"
_EXTRAS = {"realsense": "pyrealsense2", "lsl": "pylsl", "train": "lightning"}


@options.grouped
def info(
    source: options.OptionalSourceArgument = None,
    check: Annotated[
        bool, Option("--check", help="Try a camera, the first unless named, for five seconds, and say what to change.")
    ] = False,
    model: options.ModelOption = "auto",
    device: options.DeviceOption = "auto",
    *,
    camera: options.Camera,
) -> None:
    """Show versions, cameras, the device really in use, models, and where things are kept. Or check a camera."""
    from gazeline.calibration.store import profile_names
    from gazeline.checkup import as_text, version, versions
    from gazeline.gaze.loading import load_model
    from gazeline.sources import list_cameras
    from gazeline.sources.lens import lenses_dir
    from gazeline.storage.folders import profiles_dir

    if check:
        _check(source, model, device, camera)
        return
    if source or camera != options.Camera():
        raise GazelineError("a source and the camera's options need --check")
    in_use = load_model(model, device)
    sections = versions() | {
        "Extras": [f"{extra}: {'installed' if version(name) else 'not installed'}" for extra, name in _EXTRAS.items()],
        "Device": [in_use.device],
        "Gaze model": [f"{in_use.name} ({in_use.fingerprint})"],
        "Models": list(_shipped_models()),
        "Cameras": _listed(list_cameras()),
        "Lenses": [f"in {lenses_dir()}", *(unquote(path.stem) for path in sorted(lenses_dir().glob("*.yaml")))],
        "Profiles": [f"in {profiles_dir()}", *profile_names()],
        "Eye crops": list(_eye_crops()),
    }
    print(as_text(sections))


def _check(spec: str | None, model: str, device: str, camera: options.Camera) -> None:
    """The report names no profile and none of Gazeline's folders. It is printed even if the camera fails."""
    from gazeline.checkup import INSTRUCTION, Checkup, as_text, device_line, versions
    from gazeline.sources import list_cameras, open_source
    from gazeline.tracker import Tracker

    settings, tracker = camera.settings(), Tracker(model=model, device=device)
    notes: list[str] = []
    cameras = list_cameras()
    sections = versions() | {"Cameras": _listed(cameras)}
    try:
        # A camera that the system does not list may still open.
        with open_source(spec or (cameras[0].spec if cameras else 0), settings) as source:
            source.notify, checkup = notes.append, Checkup(source)
            if source.live:
                say(INSTRUCTION)
            tracker.begin(source)
            for frame in source:
                checkup.add(tracker.track(frame))
                if checkup.done:
                    break
    except GazelineError as error:
        failure = [describe(error)] if spec or cameras else [describe(error), _NO_CAMERA]
        print(as_text(sections | {"Device": [device_line(tracker.model)], "Failure": failure}))
        raise
    print(as_text(sections | ({"Notes": notes} if notes else {}) | checkup.report(tracker.model)))


def _listed(cameras: list[CameraChoice]) -> list[str]:
    return [f"{camera.spec}: {camera.name}" for camera in cameras] or ["none found"]


def _shipped_models() -> Iterator[str]:
    from gazeline.runtime import SHIPPED_MODELS

    yield f"in {SHIPPED_MODELS}"
    for path in sorted(SHIPPED_MODELS.glob("*.onnx")):
        yield f"{path.name} ({path.stat().st_size / 1e6:.2f} MB)"


def _eye_crops() -> Iterator[str]:
    from gazeline.storage.folders import crops_dir

    yield f"in {crops_dir()}"
    if folders := [path for path in crops_dir().glob("*") if path.is_dir()]:
        size_mb = sum(path.stat().st_size for folder in folders for path in folder.glob("*")) / 1e6
        yield f"{size_mb:.1f} MB, cut by training from {len(folders)} of your folders; safe to delete"
