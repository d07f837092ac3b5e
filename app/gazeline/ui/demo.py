"""What plays when there is no camera: a rendered, averaged face that is nobody's, at a screen of its own."""

from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gazeline.calibration.profile import Profile

DEMO_CLIP = Path(str(files("gazeline.assets") / "demo.mp4"))


@cache
def demo_profile() -> Profile:
    """The sitter's. It has no path, so nothing saves it, and its screen is none of this computer's."""
    from gazeline.calibration import profile_file

    return replace(profile_file.read(DEMO_CLIP.with_suffix(".gazeline")), name="Demo sitter", path=None)
