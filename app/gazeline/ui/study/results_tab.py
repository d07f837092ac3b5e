"""The participants, whose data count, and the buttons that give the results."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from gazeline.study.analysis import Analysis, analyse
from gazeline.study.bids import export_study
from gazeline.study.participants import Participant
from gazeline.study.pooling import Selection, StudyFindings, examine_study
from gazeline.ui import theme
from gazeline.ui.study.job import Job
from gazeline.ui.study.widgets import Note, button, named, row

if TYPE_CHECKING:
    from gazeline.ui.study.page import StudyPage

RESULTS = "results"
_COLUMNS = ("Participant", "Stimuli", "Accuracy", "Drift", "Precision", "Gaze lost", "Poor because of")
_SEPARATOR = "/"
"""No participant's name can hold it."""


class ResultsTab(QWidget):
    def __init__(self, page: StudyPage) -> None:
        super().__init__()
        self._page, self._study = page, page.study
        self._surveyed: dict[Path, int] | None = None
        self._poor: list[str] = []
        self.job, self.note = Job(self), Note()
        self.job.failed.connect(self.note.warn)
        self.job.busy_changed.connect(self._show_state)
        self.table = named(QTreeWidget(), "Participants; those that are ticked count")
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(list(_COLUMNS))
        self.table.itemChanged.connect(self._remember_left_out)
        self.table.itemActivated.connect(self._replay)
        self.results = button("&Results", self._analyse, main=True)
        self.leave_out = button("&Leave out the poor", self._leave_out_poor)
        self.replay = button("Re&play", self._replay)
        self.export = button("Export as &BIDS…", self._ask_for_dataset)
        column = QVBoxLayout(self)
        column.addWidget(self.table, 1)
        column.addWidget(self.note)
        column.addLayout(row(self.leave_out, self.replay, self.export, None, self.results))

    @property
    def left_out(self) -> list[str]:
        """By the user's choice, and not as a rehearsal or for want of gaze."""
        chosen = (item for item in self._items() if item.flags() & Qt.ItemFlag.ItemIsUserCheckable)
        return [item.text(0) for item in chosen if item.checkState(0) == Qt.CheckState.Unchecked]

    def refresh(self) -> None:
        if self.job.busy or self._page.control.session:
            return
        with self.note.reporting():
            recordings = self._study.recordings()
            changed_ns = {path: path.stat().st_mtime_ns for path in recordings.values()}
            if changed_ns != self._surveyed:
                self._surveyed = None if recordings else changed_ns
                self._show_participants([Participant(name) for name in recordings])
                self.note.say("Reading the recordings…" if recordings else "Nobody has done this study yet.")
                if recordings:
                    self.job.start(partial(examine_study, self._study), partial(self._show_survey, changed_ns))
        self._show_state()

    def _items(self) -> list[QTreeWidgetItem]:
        return [item for place in range(self.table.topLevelItemCount()) if (item := self.table.topLevelItem(place))]

    def _show_participants(self, participants: list[Participant]) -> None:
        left_out = self._page.recall("left_out", "").split(_SEPARATOR)
        self._poor = [each.participant for each in participants if each.poor]
        with QSignalBlocker(self.table):
            self.table.clear()
            for each in participants:
                item = QTreeWidgetItem(self.table, _cells(each))
                item.setCheckState(0, _tick(not each.left_out and each.participant not in left_out))
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable if each.left_out else item.flags())
                for column in range(len(_COLUMNS) * bool(each.poor)):
                    item.setForeground(column, theme.AMBER)
        for column in range(len(_COLUMNS)):
            self.table.resizeColumnToContents(column)
            self.table.setColumnWidth(column, self.table.columnWidth(column) + 16)
        self.table.setCurrentIndex(self.table.model().index(0, 0))

    def _show_survey(self, changed_ns: dict[Path, int], findings: StudyFindings) -> None:
        self._surveyed = changed_ns
        self._show_participants(findings.participants)
        self.note.say("Untick a participant to leave them out of the results. Their recording stays.")

    def _show_state(self) -> None:
        ready = not self.job.busy and bool(self._items())
        for control in self.results, self.export:
            control.setEnabled(ready)
        self.leave_out.setEnabled(ready and bool(self._poor))
        self.replay.setEnabled(bool(self._items()))

    def _remember_left_out(self) -> None:
        self._page.remember("left_out", _SEPARATOR.join(self.left_out))

    def _leave_out_poor(self) -> None:
        for item in self._items():
            if item.text(0) in self._poor:
                item.setCheckState(0, _tick(False))

    def _analyse(self) -> None:
        self.note.say("Working out the results…")
        root = self._study.root
        self.job.start(partial(analyse, root, root / RESULTS, leave_out=self.left_out), self._show_results)

    def _show_results(self, analysis: Analysis) -> None:
        people, warnings = analysis.summary["participants"], analysis.summary["warnings"]
        counted = sum(not each["left_out"] for each in people)
        self._tell(f"The results for {counted} of {len(people)} participants are in {analysis.folder}.", warnings)
        QDesktopServices.openUrl(QUrl.fromLocalFile(analysis.report))

    def _tell(self, done: str, warnings: list[str]) -> None:
        more = [f"(and {len(warnings) - 1} more)"] if warnings[1:] else []
        self.note.say(" ".join([done, *warnings[:1], *more]), wrong=bool(warnings))

    def _replay(self) -> None:
        with self.note.reporting():
            if (item := self.table.currentItem()) and (csv := self._study.recordings().get(item.text(0))):
                self._page.control.replay(csv)

    def _ask_for_dataset(self) -> None:
        if not (name := QFileDialog.getExistingDirectory(self, "A BIDS data set, or an empty folder for one")):
            return

        def tell(result: tuple[list[Path], list[str]]) -> None:
            runs, warnings = result
            self._tell(f"Exported {len(runs)} of {len(self._items())} participants into {name}.", warnings)

        task = re.sub("[^0-9a-zA-Z]", "", self._study.root.name) or "study"
        self.note.say("Exporting…")
        self.job.start(partial(export_study, self._study, Path(name), task, selection=Selection(self.left_out)), tell)


def _tick(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked


def _cells(person: Participant) -> list[str]:
    angles_deg = person.accuracy_deg, person.drift_deg, person.precision_rms_deg
    return [
        person.participant,
        str(person.stimuli or ""),
        *("" if angle is None else f"{angle:.1f}°" for angle in angles_deg),
        "" if person.data_loss is None else f"{person.data_loss:.0%}",
        "; ".join(person.poor),
    ]
