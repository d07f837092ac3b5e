"""What the parts of the window share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, cast

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QMenu

from gazeline.errors import GazelineError, describe
from gazeline.live.live import Live
from gazeline.storage.folders import home_dir

SETTINGS_VERSION = 1


class Feature(Protocol):
    """A folder under `ui` gives one, made from the Host and the main window."""

    menu: QMenu

    def close(self) -> None: ...


class Host(QObject):
    """Recording, calibration and the panels meet here, and so need not know one another."""

    tracked = Signal(object)
    """A Tracked as files get it, on the GUI thread. While that is busy some are left out; a sink gets them all."""
    drawn = Signal(object)
    """The same, with the gaze smoothed for showing."""
    said = Signal(str)
    """A message for the user, in plain text."""
    source_changed = Signal(str)
    stimulus_changed = Signal()

    def __init__(self, live: Live, settings: QSettings | None = None) -> None:
        super().__init__()
        self.live, self.tracker = live, live.tracker
        self.settings = settings or QSettings(str(home_dir() / "window.ini"), QSettings.Format.IniFormat)
        self.settings.setValue("format_version", SETTINGS_VERSION)
        self.has_camera = False
        self.recording = False
        self._showing: set[object] = set()

    @property
    def stimulus_showing(self) -> bool:
        return bool(self._showing)

    def set_stimulus(self, shown_by: object, showing: bool) -> None:
        """While one shows, the check of a new sitter waits and the bubble is hidden."""
        (self._showing.add if showing else self._showing.discard)(shown_by)
        self.stimulus_changed.emit()

    def recall[Value: (bool, int, float, str)](self, key: str, default: Value) -> Value:
        return cast(Value, self.settings.value(key, default, type(default)))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns bad input and failed writes into a message."""
        try:
            yield
        except (GazelineError, OSError) as error:
            self.said.emit(describe(error))
