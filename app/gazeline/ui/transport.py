"""Play, pause and seek."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSlider, QStyle, QToolButton

from gazeline.live.live import Result
from gazeline.ui.actions import action, clock, label
from gazeline.ui.host import Host
from gazeline.ui.icons import icon
from gazeline.ui.keyboard import keep_keys
from gazeline.ui.player import Player

SKIP_S = 5.0


class _Timeline(QSlider):
    """Jumps to where it is clicked, as a player's does."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), round(event.position().x()), self.width()))
        super().mousePressEvent(event)


class Transport(QFrame):
    def __init__(self, host: Host, player: Player) -> None:
        super().__init__()
        self.setObjectName("transport")
        self._host, self._player = host, player
        self.camera_needed = False
        """Someone who works the computer with their eyes could pause the camera, but never start it again."""
        self._position_s = 0.0
        self._stills = False
        self._icons = {True: icon("pause"), False: icon("play")}
        self.play = action(self, "&Pause", self._toggle, ["Space"], "pause")
        self.play.setToolTip("Play or pause (Space)")
        self.back = action(self, "&Back", partial(self._skip, -1), ["Left"])
        self.forward = action(self, "For&ward", partial(self._skip, 1), ["Right"])
        self.slider = _Timeline(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Position")
        self.slider.valueChanged.connect(lambda position_ms: host.live.seek(position_ms / 1000))
        self.time = label(role="muted")
        button = QToolButton()
        button.setAccessibleName("Play or pause")
        button.setDefaultAction(self.play)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 1, 16, 1)
        row.setSpacing(12)
        row.addWidget(button)
        row.addWidget(self.slider, 1)
        row.addWidget(self.time)
        row.addStretch()
        for control in button, self.slider:
            keep_keys(control)
        player.result.connect(self._follow)
        player.changed.connect(self.refresh)

    def refresh(self) -> None:
        player, free = self._player, not self._host.recording
        duration_s = player.source.duration_s if player.source else None
        if (text := "&Pause" if player.playing else "&Play") != self.play.text():
            self.play.setText(text)
            self.play.setIcon(self._icons[player.playing])
        held = self.camera_needed and player.playing
        self.play.setEnabled(free and player.source is not None and not held)
        for control in self.back, self.forward, self.slider:
            control.setEnabled(free and duration_s is not None)
        self.slider.setVisible(duration_s is not None)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(round(1000 * (duration_s or 0)))
                self.slider.setPageStep(round(1000 * SKIP_S))
                self.slider.setValue(round(1000 * self._position_s))
        self.time.setText(self._time_text(duration_s))

    def _time_text(self, duration_s: float | None) -> str:
        if not self._player.source:
            return ""
        if self._player.source.live:
            return "Live" if self._player.playing else "Paused"
        if self._stills:
            return f"{self._position_s + 1:.0f} of {duration_s or 1:.0f}"
        return clock(self._position_s) + (f" / {clock(duration_s)}" if duration_s else "")

    def _follow(self, result: Result) -> None:
        self._position_s, self._stills = result.tracked.frame.position_s, result.tracked.frame.time_s is None

    def _toggle(self) -> None:
        if self._player.playing:
            self._player.pause()
        else:
            self._player.play()

    def _skip(self, way: int) -> None:
        """One picture of a folder, or a few seconds of a video."""
        if self._stills:
            self._player.pause()
        wanted_s = max(self._position_s + way * (1 if self._stills else SKIP_S), 0)
        if wanted_s < self.slider.maximum() / 1000:
            self._position_s = wanted_s
            self._host.live.seek(wanted_s)
