"""While a window of Gazeline's covers the screen the pointer waits, so shut eyes stand in for that window's keys."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from gazeline.pointer.lids import Closure, Lids
from gazeline.sample import GazeSample

STIMULUS_KEYS: Mapping[Closure, Qt.Key] = {"click": Qt.Key.Key_Space, "rescue": Qt.Key.Key_Escape}
DIALOG_KEYS: Mapping[Closure, Qt.Key] = {"rescue": Qt.Key.Key_Escape}
"""There Space would skip a target."""


class LidKeys:
    def __init__(self, window: QWidget, keys: Mapping[Closure, Qt.Key]) -> None:
        self.window, self._keys, self._lids = window, keys, Lids()

    def add(self, sample: GazeSample) -> None:
        if sample.time_s is None:
            return
        before = self._lids.closure
        if (ended := self._lids.add(sample.time_s, sample)) and ended in self._keys:
            press = QKeyEvent(QEvent.Type.KeyPress, self._keys[ended], Qt.KeyboardModifier.NoModifier)
            QApplication.sendEvent(self.window, press)
        elif self._lids.closure != before and self._lids.closure in self._keys:
            QApplication.beep()
