"""A replay from the command line, which needs no camera."""

from pathlib import Path

from gazeline.ui.launch import application, show_until_closed
from gazeline.ui.replay.window import ReplayWindow


def replay_alone(csv: Path) -> None:
    application()
    show_until_closed(ReplayWindow(csv))
