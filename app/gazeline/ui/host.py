"""What the parts of the window share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

from PySide6.QtCore import QObject, QSettings, Signal

from gazeline.errors import GazelineError, describe
from gazeline.gaze.smoothing import DRAWN_SMOOTHING
from gazeline.storage.files import home_dir
from gazeline.tracker import Tracker

SETTINGS_VERSION = 1

_Value = TypeVar("_Value", bool, int, float, str)


class Host(QObject):
    """Recording, calibration and the panels meet here, and so need not know one another."""

    tracked = Signal(object)
    """Every Tracked result, on the GUI thread, as files get it."""
    said = Signal(str)
    """A message for the user, in plain text."""
    source_changed = Signal(str)

    def __init__(self, tracker: Tracker, settings: QSettings | None = None) -> None:
        super().__init__()
        self.tracker = tracker
        self.settings = settings or QSettings(str(home_dir() / "window.ini"), QSettings.Format.IniFormat)
        self.settings.setValue("format_version", SETTINGS_VERSION)
        self.live = False
        """Whether frames come from a camera."""
        self.recording = False
        self.smoothing = DRAWN_SMOOTHING
        """How much drawn gaze is smoothed, from 0 to 1."""

    def recall(self, key: str, default: _Value) -> _Value:
        return cast(_Value, self.settings.value(key, default, type(default)))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns bad input and failed writes into a message."""
        try:
            yield
        except (GazelineError, OSError) as error:
            self.said.emit(describe(error))
