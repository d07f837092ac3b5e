"""The options that say what `track` writes."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

_OUTPUT_HELP = "The gaze CSV, or for many videos a folder; else standard output."
_OVERLAY_HELP = "Draw the gaze into a video (.mp4, .webm) or an image; for many sources, into a folder."
_LSL_HELP = "Stream the gaze over LSL, to anyone on the local network. With -o, record its markers too."
_REPLACE_HELP = "Let the CSV take the place of a recording, which moves into the folder `replaced`."


@dataclass(frozen=True)
class Outputs:
    output: Annotated[str | None, Option("--output", "-o", metavar="CSV|DIR", help=_OUTPUT_HELP)] = None
    """Text, as a Path would lose the slash that marks a folder."""
    overlay: Annotated[Path | None, Option(metavar="FILE|DIR", help=_OVERLAY_HELP)] = None
    head_axes: Annotated[bool, Option("--head-axes", help="Draw the head's axes in the overlay.")] = False
    mesh: Annotated[bool, Option("--mesh", help="Draw the face mesh in the overlay.")] = False
    lsl: Annotated[bool, Option("--lsl", help=_LSL_HELP)] = False
    replace: Annotated[bool, Option("--replace", help=_REPLACE_HELP)] = False

    @property
    def into_folder(self) -> bool:
        return self.output is not None and (self.output.endswith(("/", os.sep)) or Path(self.output).is_dir())
