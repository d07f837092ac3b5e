"""Starting and ending the Qt application."""

import logging
import os
import signal
import sys
from collections.abc import Callable

from PySide6.QtCore import QEvent, QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QWidget

from gazeline.errors import GazelineError
from gazeline.sources import SourceSettings, SourceSpec
from gazeline.tracker import Tracker
from gazeline.ui.icons import application_icon
from gazeline.ui.theme import apply_theme
from gazeline.ui.window import MainWindow

_PULSE_MS = 250

_log = logging.getLogger("gazeline")


def application() -> QApplication:
    """The one QApplication, made and styled when first asked for."""
    if not isinstance(app := QApplication.instance(), QApplication):
        qInstallMessageHandler(_hear_qt)
        app = QApplication(["gazeline"])
        qInstallMessageHandler(None)
    if not app.styleSheet():
        app.setApplicationName("Gazeline")
        app.setWindowIcon(application_icon())
        apply_theme(app)
    return app


def run_window(
    spec: SourceSpec | None,
    tracker: Tracker,
    settings: SourceSettings | None = None,
    then: Callable[[MainWindow], object] | None = None,
) -> None:
    """Show the window until it is closed. `then` runs once it is up, and closes it by refusing."""
    app = application()
    window, refusals = MainWindow(tracker), list[Exception]()

    def begin() -> None:
        try:
            if then:
                then(window)
        except (GazelineError, OSError) as error:
            refusals.append(error)
            app.exit()

    def prepare() -> None:
        window.sources.open(spec, settings)
        QTimer.singleShot(0, window, begin)

    show_until_closed(window, prepare)
    if refusals:
        raise refusals[0]


def show_until_closed(window: QWidget, prepare: Callable[[], None] = lambda: None) -> None:
    """Ctrl-C closes it as its button does, and so leaves a recording whole. It is also closed if `prepare` fails."""
    app = application()
    # Python hears of a signal only while it runs, and a paused window may give it nothing to do.
    (pulse := QTimer(window, interval=_PULSE_MS)).timeout.connect(lambda: None)
    pulse.start()
    handlers = {number: signal.signal(number, lambda *_: app.exit()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        prepare()
        window.show()
        app.exec()
    finally:
        window.close()
        app.removePostedEvents(app, QEvent.Type.Quit)  # It would end any later event loop of this process at once.
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _hear_qt(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
    """Qt would abort, with a core dump, on a display that it cannot use."""
    if kind != QtMsgType.QtFatalMsg:
        _log.warning(text.strip())
        return
    print("gazeline: the window cannot open on this display; `gazeline track` needs none", file=sys.stderr, flush=True)
    os._exit(1)
