"""What is asked of one session. It imports no Qt, so the command can refuse before a window opens."""

import secrets
from dataclasses import dataclass

from gazeline.errors import GazelineError

SECONDS, MOST_SECONDS = 5.0, 3600.0
NEEDS_CAMERA = "only a live camera can be calibrated; a video needs a stored profile (--profile)"


@dataclass(frozen=True)
class Request:
    participant: str
    seconds: float = SECONDS
    """For each picture; 0 is until a key. A video plays to its end."""
    seed: int | None = None
    """Of the stimuli's order. None leaves them in the order of their names."""
    calibrate: bool = True
    """Otherwise the profile in use is taken, and validated if there is a camera."""

    def __post_init__(self) -> None:
        if not 0 <= self.seconds <= MOST_SECONDS:
            raise GazelineError(f"--seconds must be 0 to {MOST_SECONDS:g}, not {self.seconds:g}")


def new_seed() -> int:
    return secrets.randbelow(10**9)
