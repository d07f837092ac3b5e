"""A replay from the command line, which needs no camera."""

import signal
from pathlib import Path

from PySide6.QtCore import QTimer

from gazeline.ui.launch import application
from gazeline.ui.replay.window import ReplayWindow


def replay_alone(csv: Path) -> None:
    app, window = application(), ReplayWindow(csv)
    # Python hears of Ctrl-C only while it runs, and a paused replay gives it nothing to do.
    (pulse := QTimer(window, interval=200)).timeout.connect(lambda: None)
    pulse.start()
    handlers = {number: signal.signal(number, lambda *_: app.exit()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        window.show()
        app.exec()
    finally:
        window.close()
        for number, handler in handlers.items():
            signal.signal(number, handler)
