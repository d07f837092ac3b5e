"""The questions asked before a run."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from gazeline.calibration import store
from gazeline.calibration.profile import Profile
from gazeline.errors import GazelineError, describe
from gazeline.procedures.runs import Plan
from gazeline.ui import theme
from gazeline.ui.calibration.monitors import display_of, screen_of

if TYPE_CHECKING:
    from gazeline.procedures.collecting import Collection

PICTURES_NOTE = "The profile keeps small pictures of your eyes, on this computer only, to refit itself to new models."
COMING = "You will follow a dot and look into the camera, and then see how well it works. It needs no hands."
SHAPE_TOLERANCE = 0.03
_TARGETS = {"One moving dot": (9, True), **{f"{count} still dots": (count, False) for count in (5, 9, 16)}}


class _Form(QDialog):
    """Stays open, saying why, until `check` is content."""

    def __init__(self, parent: QWidget | None, title: str, note: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self._controls: list[QWidget] = []
        self._body, self._columns = QVBoxLayout(self), QHBoxLayout()
        self._body.addWidget(QLabel(note, wordWrap=True))
        self._body.addLayout(self._columns)
        self._columns.setSpacing(18)
        self.start_column()
        self.monitor = QComboBox()
        for screen in QGuiApplication.screens():
            self.monitor.addItem("{} ({}×{})".format(screen.name(), *display_of(screen).size_px), screen)
        self.choose(self.screen())
        self.fault = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.fault.setStyleSheet(f"color: {theme.AMBER.name()}")

    def start_column(self) -> None:
        self._rows = QFormLayout(verticalSpacing=7, horizontalSpacing=6)
        self._columns.addLayout(self._rows)

    def add(self, label: str, control: QWidget) -> None:
        control.setAccessibleName((label or control.property("text")).replace("&", ""))
        self._rows.addRow(label, control)
        self._controls.append(control)

    def choose(self, screen: QScreen) -> None:
        self.monitor.setCurrentIndex(QGuiApplication.screens().index(screen))

    def finish(self) -> None:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Start", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._body.addWidget(self.fault)
        self._body.addWidget(buttons)
        # Tab follows the rows, not the order in which their controls were made.
        for first, second in pairwise([*self._controls, *buttons.buttons()]):
            self.setTabOrder(first, second)
        self._controls[0].setFocus()
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))

    def check(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.check()
        except (GazelineError, OSError) as error:
            self.fault.setText(describe(error))
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        else:
            super().accept()


class PlanForm(_Form):
    def __init__(self, parent: QWidget | None, again: Profile | None, screen: QScreen | None = None) -> None:
        """Enter makes a new profile, unless the user has asked to calibrate one `again`."""
        super().__init__(parent, "Calibrate", f"{COMING}\n\n{PICTURES_NOTE}")
        self._again = again
        self.name = QLineEdit(again.name if again else unused_name())
        self.name.selectAll()
        self.replace = QCheckBox("&Replace the profile of this name (it can be brought back)")
        self.replace.setChecked(again is not None)
        # Leave to replace one profile is none to replace another.
        self.name.textChanged.connect(lambda: self.replace.setChecked(False))
        self.targets, self.eye = QComboBox(), QComboBox()
        self.targets.addItems(list(_TARGETS))
        for label, eye in (("Both", "both"), ("Right only", "right"), ("Left only", "left")):
            self.eye.addItem(label, eye)
        self.eye.setCurrentIndex(self.eye.findData(again.eye if again else "both"))
        self.head_step = QCheckBox("Add a step in which I move my &head")
        self.head_step.setChecked(True)
        self.lively = QCheckBox("Show a &lively target, for children")
        self.choose(screen_of(again) or screen or self.screen())
        self.add("&Profile", self.name)
        self.add("", self.replace)
        self.add("&Monitor", self.monitor)
        self.add("&Targets", self.targets)
        self.add("&Eyes", self.eye)
        self.add("", self.head_step)
        self.add("", self.lively)
        self.finish()

    def plan(self) -> Plan:
        name, own = self.name.text().strip(), self._again
        path = own.path if own and own.path and name == own.name else store.named_path(name)
        targets, moving = _TARGETS[self.targets.currentText()]
        return Plan(path, targets, self.eye.currentData(), self.head_step.isChecked(), moving, self.lively.isChecked())

    def check(self) -> None:
        if (path := self.plan().path) and path.exists():
            if not self.replace.isChecked():
                raise GazelineError(f"There is already a profile {path.stem}. Choose another name, or tick Replace.")
            store.check_replaceable(path, replace=True)


class CollectForm(_Form):
    def __init__(self, parent: QWidget | None) -> None:
        note = (
            "Saves whole camera pictures of you, with where you looked, as a labelled folder to train or evaluate on."
            " Measure the lit part of the screen, and the lens from the middle of that part's top edge."
        )
        super().__init__(parent, "Collect a labelled folder", note)
        self.setMinimumWidth(640)
        self.folder, self.subject = QLineEdit(str(Path.home() / "gazeline-data")), QLineEdit("1")
        browse = QPushButton("&Browse…", autoDefault=False)
        browse.clicked.connect(
            lambda: self.folder.setText(QFileDialog.getExistingDirectory(self) or self.folder.text())
        )
        self.targets = QSpinBox(minimum=9, maximum=1000, value=79)
        self.add("&Folder", self.folder)
        self.add("", browse)
        self.add("&Subject", self.subject)
        self.add("&Monitor", self.monitor)
        self.add("&Targets", self.targets)
        self.start_column()
        reported_mm = self.screen().physicalSize()
        self.measured = [
            self._number("Screen &width", 50, 3000, reported_mm.width()),
            self._number("Screen &height", 50, 3000, reported_mm.height()),
            self._number("Lens to your &right", -2000, 2000, 0),
            self._number("Lens &above the edge", -3000, 2000, 10),
            self._number("Lens &in front of the screen", -1000, 1000, 0),
            self._number("Camera tilted &down", -60, 60, 0, "°"),
        ]
        self.finish()

    def _number(self, label: str, least: float, most: float, value: float, unit: str = " mm") -> QDoubleSpinBox:
        box = QDoubleSpinBox(decimals=0, minimum=least, maximum=most, suffix=unit)
        box.setValue(value)
        self.add(label, box)
        return box

    def collection(self) -> Collection:
        from gazeline.procedures.collecting import Collection, Measurements

        measurements = Measurements(*(box.value() for box in self.measured))
        folder = Path(self.folder.text().strip()).expanduser()
        return Collection(folder, self.subject.text().strip(), self.targets.value(), measurements)

    def check(self) -> None:
        if not self.subject.text().strip() or not self.folder.text().strip():
            raise GazelineError("Give a folder and a subject.")
        measured, size = self.collection().measurements, self.monitor.currentData().size()
        height_mm = measured.width_mm * size.height() / size.width()
        if abs(measured.height_mm / height_mm - 1) > SHAPE_TOLERANCE:
            raise GazelineError(f"At that width this monitor would be {height_mm:.0f} mm high. Measure again.")


def unused_name() -> str:
    taken = len(store.profile_names())
    names = (f"Profile {number}" for number in range(1, taken + 2))
    return next(name for name in names if not store.named_path(name).exists())
