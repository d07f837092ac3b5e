"""Arguments and options that several commands share, and what is made from them."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from gazeline.errors import GazelineError

if TYPE_CHECKING:
    from gazeline.sources import SourceSettings
    from gazeline.tracker import Tracker

_tracking, _camera = partial(Option, rich_help_panel="Tracking"), partial(Option, rich_help_panel="Camera")
SOURCE_HELP = "A camera's number, realsense or realsense:SERIAL, a RealSense recording, a video, an image or a folder."

OptionalSourceArgument = Annotated[str | None, Argument(metavar="[SOURCE]", help=SOURCE_HELP)]

ModelOption = Annotated[str, _tracking("--model", metavar="auto|eye|dual|DIR", help="The gaze model.")]
DeviceOption = Annotated[Literal["auto", "cpu", "cuda"], _tracking("--device", help="Where the networks run.")]
ThreadsOption = Annotated[int, _tracking("--threads", min=1, max=256, help="Threads for the networks.")]
SmoothingOption = Annotated[float, _tracking("--smoothing", min=0, max=1, help="Smooth the gaze that is written.")]

CameraOption = Annotated[
    Path | None, _camera("--camera", metavar="FILE", help="A camera file; else the measured lens, or a typical one.")
]


def parse_size(text: str, option: str) -> tuple[float, float]:
    """Width and height from text such as 640x480."""
    try:
        width, height = map(float, text.lower().replace("×", "x").split("x"))
    except ValueError:
        width = height = 0
    if not (0 < width < 1e5 and 0 < height < 1e5):
        raise GazelineError(f"{option} must be a width and a height, as in 640x480, not {text}")
    return width, height


@dataclass(frozen=True)
class Model:
    model: ModelOption = ""
    """Empty unless given, so that the window can use the one that it remembers."""
    device: DeviceOption = "auto"
    threads: ThreadsOption = 1
    smoothing: SmoothingOption = 0.0

    def tracker(self) -> Tracker:
        from gazeline.tracker import Tracker

        return Tracker(**{name: value for name, value in vars(self).items() if value})


@dataclass(frozen=True)
class Tracking(Model):
    profile: Annotated[str | None, _tracking(metavar="NAME", help="A calibration profile's name or path.")] = None
    max_faces: Annotated[int, _tracking(min=1, help="How many faces to follow, nearest first.")] = 1


@dataclass(frozen=True)
class Camera:
    camera: CameraOption = None
    size: Annotated[str | None, _camera(metavar="WxH", help="The size to ask a camera for.")] = None
    rate: Annotated[float | None, _camera(metavar="HZ", help="The frame rate to ask a camera for.")] = None
    exposure: Annotated[float | None, _camera(metavar="MS", help="A fixed exposure time.")] = None
    rotation: Annotated[int, _camera(metavar="0|90|180|270", help="Turn the picture clockwise.")] = 0

    def settings(self) -> SourceSettings:
        from gazeline.sources import SourceSettings

        size = parse_size(self.size, "--size") if self.size else None
        size_px = size and (round(size[0]), round(size[1]))
        return SourceSettings(self.camera, size_px, self.rate, self.exposure, self.rotation)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a dataclass of options as one parameter. Typer is shown the options themselves."""
    own = signature(command).parameters.values()
    groups: dict[str, Any] = {each.name: each.annotation for each in own if is_dataclass(each.annotation)}
    spread = [each for each in own if each.name not in groups]
    spread += [each for group in groups.values() for each in signature(group).parameters.values()]

    @wraps(command)
    def gather(**given: Any) -> None:
        made = {name: group(*(given.pop(each.name) for each in fields(group))) for name, group in groups.items()}
        command(**given, **made)

    gather.__annotations__ = {each.name: each.annotation for each in spread}
    vars(gather)["__signature__"] = Signature([each.replace(kind=Parameter.KEYWORD_ONLY) for each in spread])
    return gather
