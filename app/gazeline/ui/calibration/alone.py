"""One calibration from the command line: the window opens for it, and closes after it."""

from PySide6.QtCore import QTimer

from gazeline.calibration import store
from gazeline.errors import GazelineError
from gazeline.procedures.runs import Outcome, Plan
from gazeline.sources import SourceSettings, is_camera, list_cameras
from gazeline.tracker import Tracker
from gazeline.ui.launch import application, run_window
from gazeline.ui.window import MainWindow


def calibrate_alone(plan: Plan, monitor: int, source: str | None, tracker: Tracker, settings: SourceSettings) -> str:
    """Gives a line about the saved profile, or raises GazelineError with the reason why there is none.

    The caller has made sure that any profile at the plan's path may be replaced.
    """
    if not (list_cameras() if source is None else is_camera(source)):
        raise GazelineError(f"calibration needs a live camera, and {source or 'there'} is none")
    app = application()
    screens = app.screens()
    if monitor > len(screens):
        raise GazelineError(f"there is no monitor {monitor}, only {len(screens)}")
    outcomes: list[Outcome] = []
    reasons = ["calibration was cancelled, so nothing was changed"]

    def begin(window: MainWindow) -> None:
        dialog = window.calibration.calibrate(plan, screens[monitor - 1], replace=True)
        dialog.accepted.connect(outcomes.append)
        dialog.failed.connect(reasons.append)
        dialog.closed.connect(lambda: QTimer.singleShot(0, app.exit))

    run_window(source, tracker, settings, begin)
    if not outcomes:
        raise GazelineError(reasons[-1])
    # The window has saved it too, but can only tell of a failure while it is open.
    store.save_profile(outcomes[0].profile, replace=True)
    return outcomes[0].summary
