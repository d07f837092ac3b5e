"""Whether the gaze bubble shows and how it looks, as the user left them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QMenu, QWidget

from gazeline.errors import GazelineError, describe
from gazeline.ui import theme
from gazeline.ui.actions import Choices, remember, switch
from gazeline.ui.host import Host

if TYPE_CHECKING:
    from gazeline.ui.calibration.bubble import Bubble

DIAMETERS = {"small": 50, "medium": 90, "large": 160}
COLOURS = {"green": theme.ACCENT, "blue": theme.BLUE, "amber": theme.AMBER, "red": theme.RED, "white": theme.TEXT}
_CHOICES: dict[str, tuple[dict, str]] = {"size": (DIAMETERS, "medium"), "colour": (COLOURS, "green")}


class BubbleControl(QObject):
    """`screen` gives the calibrated monitor, or raises GazelineError."""

    def __init__(self, host: Host, window: QWidget, screen: Callable[[], QScreen]) -> None:
        super().__init__(window)
        self._host, self._screen, self._paused = host, screen, False
        self.bubble: Bubble | None = None
        self.action = remember(host, "bubble/on", switch(self, "Gaze &bubble", ["B"]))
        self._trail = remember(host, "bubble/trail", switch(self, "&Trail"))
        self.menu = QMenu("Bubble &style", window)
        self._choices = [
            Choices(f"&{key.title()}", {name: f"&{name.title()}" for name in names}, *self._accessors(key))
            for key, (names, _) in _CHOICES.items()
        ]
        for menu in self._choices:
            self.menu.addMenu(menu)
        self.menu.addAction(self._trail)
        self.action.toggled.connect(self._switch)
        self._trail.toggled.connect(self.place)
        host.stimulus_changed.connect(self.place)

    def pause(self, paused: bool) -> None:
        """A ring that chases the gaze would draw the eye off a target."""
        self._paused = paused
        self.place()

    def place(self) -> str | None:
        """Make it afresh. Gives the reason if it cannot be: it then waits for a profile that suits."""
        if self.bubble:
            self.bubble.end()
            self.bubble = None
        if self.action.isChecked() and not (self._paused or self._host.stimulus_showing):
            from gazeline.ui.calibration.bubble import Bubble

            look = DIAMETERS[self._chosen("size")], COLOURS[self._chosen("colour")], self._trail.isChecked()
            try:
                self.bubble = Bubble(self._host, self._screen(), *look)
            except GazelineError as error:
                return describe(error)
        return None

    def _switch(self) -> None:
        if reason := self.place():
            self._host.said.emit(reason)
            self.action.setChecked(False)

    def _accessors(self, key: str) -> tuple[Callable[[], str], Callable[[str], None]]:
        return partial(self._chosen, key), partial(self._choose, key)

    def _chosen(self, key: str) -> str:
        names, default = _CHOICES[key]
        return name if (name := self._host.recall(f"bubble/{key}", default)) in names else default

    def _choose(self, key: str, name: str) -> None:
        self._host.settings.setValue(f"bubble/{key}", name)
        self.place()
