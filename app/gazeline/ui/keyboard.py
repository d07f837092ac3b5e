"""Controls that work from the keyboard, in a window whose shortcuts are plain keys."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

ARROW_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right)
BUTTON_KEYS = (Qt.Key.Key_Space,)


def keep_keys(widget: QWidget, keys: Collection[Qt.Key] = ()) -> None:
    """Tab reaches the widget, and these keys are then its own. A click leaves them to the window's shortcuts."""
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.installEventFilter(_Keeper(widget, keys))


class _Keeper(QObject):
    def __init__(self, widget: QWidget, keys: Collection[Qt.Key]) -> None:
        super().__init__(widget)
        self._keys = keys

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in self._keys:
            event.accept()
            return True
        return False
