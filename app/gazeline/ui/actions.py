"""Short ways to make actions, menus of choices and labels."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QLabel, QMenu

from gazeline.ui import icons
from gazeline.ui.host import Host


def action(
    parent: QObject, text: str, slot: Callable[[], object] | None = None, keys: Sequence[str] = (), icon: str = ""
) -> QAction:
    made = QAction(text, parent)
    made.setShortcuts([QKeySequence(key) for key in keys])
    if keys:
        made.setToolTip(f"{made.iconText()} ({made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
    if icon:
        made.setIcon(icons.icon(icon))
        made.setIconVisibleInMenu(False)
    if slot:
        made.triggered.connect(lambda: slot())
    return made


def switch(parent: QObject, text: str, keys: Sequence[str] = (), icon: str = "") -> QAction:
    made = action(parent, text, None, keys, icon)
    made.setCheckable(True)
    return made


def remember(host: Host, key: str, toggle: QAction, default: bool = False) -> QAction:
    toggle.setChecked(host.recall(key, default))
    toggle.toggled.connect(partial(host.settings.setValue, key))
    return toggle


class Choices(QMenu):
    """A menu of which one entry holds. It asks `current` which, each time that it opens."""

    def __init__(
        self, title: str, choices: Mapping[Any, str], current: Callable[[], object], choose: Callable[[Any], object]
    ) -> None:
        super().__init__(title)
        group = QActionGroup(self)
        group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        self._current = current
        self._entries = {value: action(group, text, partial(choose, value)) for value, text in choices.items()}
        for entry in self._entries.values():
            entry.setCheckable(True)
            self.addAction(entry)
        self.aboutToShow.connect(self._tick)

    def _tick(self) -> None:
        for value, entry in self._entries.items():
            entry.setChecked(value == self._current())


def literal(text: str) -> str:
    """For menus and buttons, where a lone & would underline the next letter."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "") -> QLabel:
    """Never read as HTML, so it is safe for file names. The style sheet knows it by `role`."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    made.setObjectName(role)
    return made


def clock(time_s: float) -> str:
    minutes, seconds = divmod(int(time_s), 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
