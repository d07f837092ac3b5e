"""The Pointer menu."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from gazeline.ui.actions import Choices, action, remember, switch
from gazeline.ui.host import Host
from gazeline.ui.pointer import choices

if TYPE_CHECKING:
    from gazeline.ui.pointer.control import PointerControl
    from gazeline.ui.window import MainWindow


class PointerMenu(QMenu):
    def __init__(self, host: Host, control: PointerControl, window: MainWindow) -> None:
        super().__init__("&Pointer", window)
        self._host, self._control, self._profiles = host, control, window.calibration.profiles
        self._choices = [
            Choices(title, entries, partial(self._current, name), partial(control.pick, name))
            for name, (title, entries) in choices.CHOICES.items()
        ]
        self._pause = switch(self, "&Pause")
        self._pause.triggered.connect(self._set_paused)
        self._undo = action(self, "&Undo what was learnt", self._undo_learning)
        self._keep = action(self, "&Keep what was learnt in the profile", self._keep_learning)
        self.at_launch = remember(host, "pointer/at_launch", switch(self, "Start when &Gazeline starts"))
        self.at_launch.triggered.connect(self._remember_in_use)
        for submenu in self._choices:
            self.addMenu(submenu)
        self.addAction(self._pause)
        self.addSeparator()
        self.addActions([self._switch(name, text) for name, text in choices.SWITCHES.items()])
        self.addActions([self._undo, self._keep])
        self.addSeparator()
        self.addActions([self.at_launch, action(self, "Hide in the &tray", control.hide_window)])
        self.aboutToShow.connect(self._enable)

    def _current(self, name: str) -> object:
        return getattr(self._control.settings, name)

    def _switch(self, name: str, text: str) -> QAction:
        made = switch(self, text)
        made.setChecked(bool(self._current(name)))
        made.triggered.connect(lambda on: self._control.pick(name, on))
        return made

    def _enable(self) -> None:
        sink, desktop = self._control.sink, self._control.desktop
        shown = desktop and desktop.shown
        self._pause.setEnabled(bool(shown))
        self._pause.setChecked(bool(shown and shown.state == "paused"))
        for entry in self._undo, self._keep:
            entry.setEnabled(bool(sink and sink.upkeep.clicks_in_use and not self._host.recording))

    def _set_paused(self, paused: bool) -> None:
        if sink := self._control.sink:
            sink.choose("pause" if paused else "resume")

    def _remember_in_use(self) -> None:
        if self._control.settings.mode:
            for name in "mode", "click":
                choices.store(self._host, name, self._current(name))

    def _undo_learning(self) -> None:
        if sink := self._control.sink:
            sink.undo_learning()
            self._host.said.emit("The calibration is as it was stored")

    def _keep_learning(self) -> None:
        if (sink := self._control.sink) and (profile := self._profiles.current):
            self._profiles.keep(sink.learnt_in(profile))
