"""The stimuli, and the questions before a participant starts."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QGuiApplication, QIcon, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gazeline.errors import GazelineError, describe, naming
from gazeline.recording.painting import fit_into
from gazeline.storage.atomic import write_atomically
from gazeline.storage.outputs import guarded
from gazeline.study.folder import REHEARSAL
from gazeline.study.stimuli import STIMULUS_SUFFIXES, Stimulus, is_stimulus_name
from gazeline.ui import theme
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.pictures import to_qimage
from gazeline.ui.study.request import MOST_SECONDS, SECONDS, Request, new_seed
from gazeline.ui.study.widgets import Note, button, named, row

if TYPE_CHECKING:
    from gazeline.ui.study.page import StudyPage
    from gazeline.ui.study.session import Session

_THUMBNAIL = QSize(144, 90)


class RunTab(QWidget):
    def __init__(self, page: StudyPage) -> None:
        super().__init__()
        self._page, self._study, self._window = page, page.study, page.control.window
        self._session: Session | None = None
        self._stimuli: list[Stimulus] = []
        self._unpictured: list[tuple[int, Stimulus]] = []
        self._picturing = QTimer(self, interval=1)
        self._picturing.timeout.connect(self._add_thumbnail)

        self.participant = QLineEdit()
        self.participant.returnPressed.connect(self.start)
        self.seconds = QDoubleSpinBox(maximum=MOST_SECONDS, decimals=2, suffix=" s")
        self.seconds.setSpecialValueText("Until Space")
        self.seconds.setValue(page.recall("seconds", SECONDS))
        self.shuffle = QCheckBox("S&huffle the order")
        self.shuffle.setChecked(page.recall("shuffle", False))
        self.calibration, self.monitor = QComboBox(), QComboBox()
        self.calibration.addItems(["Calibrate this participant", "Keep the profile in use"])
        self.video = QCheckBox("Save the camera's &video too")
        self.video.clicked.connect(self._window.recorder.video.setChecked)
        self.start_button = button("&Start", self.start, main=True)
        self.note, self.contents = Note(), Note()
        self.thumbnails = named(QListWidget(), "Stimuli")
        self._lay_out()
        page.control.host.source_changed.connect(self._show_source)

    def preset(self, seconds: float | None, shuffle: bool, keep_profile: bool) -> None:
        self.seconds.setValue(self.seconds.value() if seconds is None else seconds)
        self.shuffle.setChecked(shuffle or self.shuffle.isChecked())
        self.calibration.setCurrentIndex(int(keep_profile))

    def refresh(self) -> None:
        try:
            stimuli = self._study.stimuli()
        except GazelineError, OSError:
            stimuli = []
        if stimuli != self._stimuli or not stimuli:
            self._show_stimuli(stimuli)
        if not self.participant.isModified():
            self.participant.setText(self._unused_name())
        self.video.setChecked(self._window.recorder.video.isChecked())
        chosen = self.monitor.currentIndex()
        self.monitor.clear()
        for screen in QGuiApplication.screens():
            self.monitor.addItem("{} ({}×{})".format(screen.name(), *display_of(screen).size_px))
        self.monitor.setCurrentIndex(min(max(chosen, 0), self.monitor.count() - 1))

    def start(self) -> None:
        seconds, shuffle = self.seconds.value(), self.shuffle.isChecked()
        calibrate = self._page.control.host.has_camera and self.calibration.currentIndex() == 0
        request = Request(self.participant.text(), seconds, new_seed() if shuffle else None, calibrate)
        self._page.remember("seconds", seconds)
        self._page.remember("shuffle", shuffle)
        screens = QGuiApplication.screens()
        with self.note.reporting():
            screen = screens[min(self.monitor.currentIndex(), len(screens) - 1)]
            self._session = self._page.control.run(self._study.root, request, screen)
            self._session.ended.connect(self._show_ending)
            self._picturing.stop()

    def add_stimuli(self, paths: list[Path]) -> None:
        """As copies. No stimulus is replaced, as someone may have seen it."""
        folder = self._study.root / "stimuli"
        with self.note.reporting():
            for path in paths:
                if not is_stimulus_name(path.name):
                    raise GazelineError(f"{path}: by its name it is neither a picture nor a video")
                Stimulus(path).picture()
                with naming(folder):
                    folder.mkdir(exist_ok=True)
                with guarded(folder / path.name, [path]):
                    write_atomically(folder / path.name, path.read_bytes())
        self.refresh()

    def _lay_out(self) -> None:
        form = QFormLayout(verticalSpacing=6)
        for name, control in (
            ("&Participant", self.participant),
            ("&Each picture", self.seconds),
            ("", self.shuffle),
            ("&Calibration", self.calibration),
            ("&Monitor", self.monitor),
            ("", self.video),
        ):
            form.addRow(name, named(control, name or control.property("text")))
        form.addRow("", self.start_button)
        left, right, both = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        both.setSpacing(18)
        both.addLayout(left, 2)
        both.addLayout(right, 3)
        left.addLayout(form)
        left.addWidget(self.note)
        left.addStretch()
        self.thumbnails.setViewMode(QListWidget.ViewMode.IconMode)
        self.thumbnails.setIconSize(_THUMBNAIL)
        self.thumbnails.setGridSize(_THUMBNAIL + QSize(14, 34))
        self.thumbnails.setMovement(QListWidget.Movement.Static)
        self.thumbnails.setResizeMode(QListWidget.ResizeMode.Adjust)
        right.setSpacing(6)
        right.addWidget(self.thumbnails)
        right.addLayout(below := row(self.contents, button("&Add stimuli…", self._ask_for_stimuli)))
        below.setStretch(0, 1)
        self._show_source()

    def _show_source(self) -> None:
        live, name = self._page.control.host.has_camera, self._window.sources.name
        for control in self.calibration, self.monitor:
            control.setEnabled(live)
        if live:
            self.note.say(f"The camera is {name}. The calibration is measured first, and is not saved as a profile.")
        else:
            self.note.warn(f"No camera is open, so this is a rehearsal: the face comes from “{name}”.")
        if not self.participant.isModified():
            self.participant.setText(self._unused_name())

    def _show_stimuli(self, stimuli: list[Stimulus]) -> None:
        self._stimuli, self._unpictured = stimuli, list(enumerate(stimuli))
        self.thumbnails.clear()
        (blank := QPixmap(_THUMBNAIL)).fill(theme.PANEL)
        for stimulus in stimuli:
            self.thumbnails.addItem(QListWidgetItem(QIcon(blank), stimulus.name))
        self._picturing.start()
        self.start_button.setEnabled(bool(stimuli))
        videos = sum(stimulus.is_video for stimulus in stimuli)
        counts = [(len(stimuli) - videos, "picture"), (videos, "video")]
        held = " and ".join(f"{number} {kind}{'s' * (number > 1)}" for number, kind in counts if number)
        if stimuli:
            self.contents.say(f"{held}.{' Videos play to their end, without sound.' * bool(videos)}")
        else:
            self.contents.warn("Add the pictures and videos to show.")

    def _add_thumbnail(self) -> None:
        """One at a time, so that a large study opens at once."""
        if not self._unpictured:
            self._picturing.stop()
        else:
            number, stimulus = self._unpictured.pop(0)
            try:
                small = fit_into(stimulus.picture(), (2 * _THUMBNAIL.width(), 2 * _THUMBNAIL.height()))
                self.thumbnails.item(number).setIcon(QIcon(QPixmap.fromImage(to_qimage(small))))
            except (GazelineError, OSError) as error:
                self.contents.warn(describe(error))

    def _unused_name(self) -> str:
        taken = {name.casefold() for name in self._study.recordings()}
        prefix = "P" if self._page.control.host.has_camera else REHEARSAL
        return next(name for number in count(1) if (name := f"{prefix}{number:02}").casefold() not in taken)

    def _show_ending(self) -> None:
        assert self._session
        self.note.say(self._session.summary, wrong=bool(self._session.failure))
        if self._session.recording:
            self.participant.setModified(False)
        self._picturing.start()
        self.refresh()

    def _ask_for_stimuli(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in STIMULUS_SUFFIXES)
        names = QFileDialog.getOpenFileNames(
            self, "Stimuli", str(self._study.root), f"Pictures and videos ({patterns})"
        )
        self.add_stimuli(list(map(Path, names[0])))
