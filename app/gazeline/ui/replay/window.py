"""The window in which a recording plays."""

import threading
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QImage, QKeySequence, QPainter, QPaintEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import QComboBox, QFileDialog, QToolButton, QVBoxLayout, QWidget

from gazeline.sources.clock import now_s
from gazeline.ui import theme
from gazeline.ui.actions import action, clock, label
from gazeline.ui.icons import icon
from gazeline.ui.keyboard import BUTTON_KEYS, keep_keys
from gazeline.ui.pictures import fitted, to_qimage
from gazeline.ui.replay.export import export_replay
from gazeline.ui.replay.footage import Footage
from gazeline.ui.replay.timeline import Timeline
from gazeline.ui.study.job import Job
from gazeline.ui.study.widgets import Note, button, named, row
from gazeline.ui.transport import SKIP_S

FIRST_SIZE = QSize(1180, 680)
SPEEDS = (0.25, 0.5, 1, 2, 4)
KEYS = "Left and Right skip, comma and full stop step a frame, Page Up and Page Down go to a marker."
_TICK_MS = 30
_SAME_S = 1e-3


class Stage(QWidget):
    resized = Signal()

    def __init__(self) -> None:
        super().__init__(accessibleName="The screen with the gaze")
        self.setMinimumSize(320, 140)
        self.picture = QImage()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.BACKGROUND)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted(self.picture.size(), self.rect()), self.picture)


class ReplayWindow(QWidget):
    """It starts playing at once. `time_s` is on the recording's clock."""

    _exported = Signal(float)

    def __init__(self, csv: Path, parent: QWidget | None = None) -> None:
        self.footage = footage = Footage.of(csv)
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(f"{csv.name.replace('[*]', '[*][*]')} – Replay – Gazeline")
        self.time_s, self._ticked_s = footage.start_s, now_s()
        self._timer = QTimer(self, interval=_TICK_MS)
        self._cancelled = threading.Event()
        self.job, self.stage, self.note, self.time = Job(self), Stage(), Note(), label(role="muted")
        self.timeline = Timeline(footage.markers, footage.start_s, footage.end_s)
        self.play = action(self, "Play or pause", lambda: self.set_playing(not self.playing), ["Space"])
        self.speed = named(QComboBox(), "Speed")
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.setCurrentIndex(SPEEDS.index(1))
        self.export_button = button("&Export video…", self._ask_for_video)
        self._lay_out()
        self._connect()
        self.note.warn(footage.warnings[0]) if footage.warnings else self.note.say(KEYS)
        self.resize((self.screen().availableSize() * 0.92).boundedTo(FIRST_SIZE))
        self.set_playing(True)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_playing(self, playing: bool) -> None:
        """At the end, it starts again."""
        if playing and self.time_s >= self.footage.end_s:
            self.time_s = self.footage.start_s
        self._ticked_s = now_s()
        self._timer.start() if playing else self._timer.stop()
        self.play.setIcon(icon("pause" if playing else "play"))

    def seek(self, time_s: float) -> None:
        footage = self.footage
        self.time_s = min(max(time_s, footage.start_s), footage.end_s)
        since_s = self.time_s - footage.start_s
        with QSignalBlocker(self.timeline):
            self.timeline.setValue(round(1000 * since_s))
        self.timeline.setAccessibleDescription(f"{clock(since_s)} {footage.label_at(self.time_s)}")
        self.time.setText(f"{clock(since_s)}.{int(since_s % 1 * 100):02} / {clock(footage.end_s - footage.start_s)}")
        height_px = min(self.stage.height(), self.stage.width() / footage.aspect) * self.devicePixelRatioF()
        with self.note.reporting():
            self.stage.picture = to_qimage(footage.picture(self.time_s, max(round(height_px), 16)))
        self.stage.update()

    def export(self, path: Path) -> None:
        def goes_on(share: float) -> bool:
            self._exported.emit(share)
            return not self._cancelled.is_set()

        def tell(_: None) -> None:
            self.note.say(f"Saved {'what was done as ' * self._cancelled.is_set()}{path}")

        self._cancelled.clear()
        self.set_playing(False)
        self.job.start(partial(export_replay, self.footage.recorded, path, goes_on), tell)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self._cancelled.set()
        self.job.wait()
        self.footage.close()

    def _lay_out(self) -> None:
        play = named(QToolButton(), "Play or pause")
        play.setDefaultAction(self.play)
        self.time.setMinimumWidth(self.fontMetrics().horizontalAdvance("00:00.00 / 00:00"))
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 6)
        column.addWidget(self.stage, 1)
        column.addLayout(controls := row(play, self.timeline, self.time, self.speed, self.export_button))
        controls.setStretch(1, 1)
        column.addWidget(self.note)
        keep_keys(self.export_button, BUTTON_KEYS)
        self.timeline.setFocus()

    def _connect(self) -> None:
        footage = self.footage
        markers_s = np.array([marker.time_s for marker in footage.markers])
        self._timer.timeout.connect(self._tick)
        self.stage.resized.connect(lambda: self.seek(self.time_s))
        self.timeline.valueChanged.connect(lambda position_ms: self.seek(footage.start_s + position_ms / 1000))
        self.job.failed.connect(self.note.warn)
        self.job.busy_changed.connect(self._show_job)
        self._exported.connect(self._show_progress)
        for key, slot in (
            ("Left", lambda: self.seek(self.time_s - SKIP_S)),
            ("Right", lambda: self.seek(self.time_s + SKIP_S)),
            (",", partial(self._step, footage.frames_s, -1)),
            (".", partial(self._step, footage.frames_s, 1)),
            ("PgUp", partial(self._step, markers_s, -1)),
            ("PgDown", partial(self._step, markers_s, 1)),
            ("Escape", self.close),
        ):
            QShortcut(QKeySequence(key), self, slot)
        self.addAction(self.play)

    def _tick(self) -> None:
        before_s, self._ticked_s = self._ticked_s, now_s()
        self.seek(self.time_s + (self._ticked_s - before_s) * SPEEDS[self.speed.currentIndex()])
        if self.time_s >= self.footage.end_s:
            self.set_playing(False)

    def _step(self, times_s: np.ndarray, way: int) -> None:
        """Pause at the nearest of these times that lies that way."""
        self.set_playing(False)
        if len(ahead_s := times_s[way * (times_s - self.time_s) > _SAME_S]):
            self.seek(float(ahead_s[0 if way > 0 else -1]))

    def _show_job(self) -> None:
        text = "Stop &exporting" if self.job.busy else "&Export video…"
        named(self.export_button, text).setText(text)

    def _show_progress(self, share: float) -> None:
        self.note.setText(f"Exporting: {share:.0%}")

    def _ask_for_video(self) -> None:
        if self.job.busy:
            self._cancelled.set()
            return
        offered = str(self.footage.csv.with_suffix(".replay.mp4"))
        if name := QFileDialog.getSaveFileName(self, "Export video", offered, "Videos (*.mp4 *.webm *.mkv *.mov)")[0]:
            self.export(Path(name if Path(name).suffix else f"{name}.mp4"))
