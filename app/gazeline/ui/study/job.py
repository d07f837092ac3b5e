"""Slow work, off the GUI thread."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from gazeline.errors import GazelineError, describe


class Job(QObject):
    """One piece of work at a time. Its result, or why there is none, comes back on the GUI thread."""

    failed = Signal(str)
    busy_changed = Signal()

    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: threading.Thread | None = None
        self._ended.connect(self._hand_over, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def start(self, work: Callable[[], Any], take: Callable[[Any], object]) -> None:
        def run() -> None:
            try:
                self._ended.emit(take, work())
            except Exception as error:
                if not isinstance(error, GazelineError | OSError):
                    logging.getLogger("gazeline").exception("a job failed")
                self._ended.emit(self.failed.emit, describe(error))

        if not self.busy:
            self._thread = threading.Thread(target=run, name="gazeline-job")
            self._thread.start()
            self.busy_changed.emit()

    def wait(self) -> None:
        """Before its window goes, so that files are left whole."""
        if self._thread:
            self._thread.join()

    def _hand_over(self, take: Callable[[Any], object], result: object) -> None:
        self._thread = None
        take(result)
        self.busy_changed.emit()
