"""A study from the command line."""

import logging
from pathlib import Path

from gazeline.calibration import correction
from gazeline.errors import GazelineError
from gazeline.sources import SourceSettings
from gazeline.tracker import Tracker
from gazeline.ui.launch import application, run_window
from gazeline.ui.study.request import Request
from gazeline.ui.window import MainWindow


def run_alone(root: Path, request: Request, source: str | None, tracker: Tracker, settings: SourceSettings) -> str:
    """One participant; the window closes after them. Gives a line about the recording, or raises GazelineError."""
    app = application()
    endings: list[str | Exception] = [GazelineError("the study was stopped before it began")]

    def begin(window: MainWindow) -> None:
        def end() -> None:
            endings.append(
                session.summary if session.recording and not session.failure else GazelineError(session.summary)
            )
            app.exit()

        session = window.study.run(root, request, app.primaryScreen(), unattended=True)
        session.ended.connect(end)
        window.hide()

    # The session itself names a profile's misfit where that matters. For a video, a missing monitor does not.
    log = logging.getLogger(correction.__name__)
    log.disabled = True
    try:
        run_window(source, tracker, settings, begin)
    finally:
        log.disabled = False
    if isinstance(ending := endings[-1], Exception):
        raise ending
    return ending


def open_page(
    root: Path, seconds: float | None, shuffle: bool, source: str | None, tracker: Tracker, settings: SourceSettings
) -> None:
    profile_given = tracker.profile is not None
    run_window(
        source, tracker, settings, lambda window: window.study.open(root).run.preset(seconds, shuffle, profile_given)
    )
