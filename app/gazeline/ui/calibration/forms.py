"""The questions asked before a run."""

from pathlib import Path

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
    QLabel,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from gazeline.calibration import store
from gazeline.calibration.profile import Profile
from gazeline.errors import GazelineError, describe
from gazeline.procedures.collecting import Collection, Measurements
from gazeline.procedures.runs import Plan
from gazeline.ui import theme
from gazeline.ui.calibration.monitors import display_of, screen_of

PICTURES_NOTE = "The profile keeps small pictures of your eyes, on this computer only, to refit itself to new models."
SHAPE_TOLERANCE = 0.03


class _Form(QDialog):
    """Stays open, saying why, until `check` is content."""

    def __init__(self, parent: QWidget | None, title: str, note: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self.rows = QFormLayout(self, verticalSpacing=10)
        self.rows.addRow(QLabel(note, wordWrap=True))
        self.monitor = QComboBox()
        for screen in QGuiApplication.screens():
            self.monitor.addItem("{} ({}×{})".format(screen.name(), *display_of(screen).size_px), screen)
        self.choose(self.screen())
        self.fault = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.fault.setStyleSheet(f"color: {theme.AMBER.name()}")

    def choose(self, screen: QScreen) -> None:
        self.monitor.setCurrentIndex(QGuiApplication.screens().index(screen))

    def finish(self) -> None:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Start", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.rows.addRow(self.fault)
        self.rows.addRow(buttons)
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))

    def check(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.check()
        except (GazelineError, OSError) as error:
            self.fault.setText(describe(error))
        else:
            super().accept()


class PlanForm(_Form):
    def __init__(self, parent: QWidget | None, profile: Profile | None) -> None:
        """To calibrate `profile` again, or else to make a new one."""
        super().__init__(parent, "Calibrate", PICTURES_NOTE)
        self._profile = profile
        self.name = QLineEdit(profile.name if profile else _unused_name())
        self.name.selectAll()
        self.targets, self.eye = QComboBox(), QComboBox()
        self.targets.addItems(["5", "9", "16"])
        self.targets.setCurrentText("9")
        for label, eye in (("Both", "both"), ("Right only", "right"), ("Left only", "left")):
            self.eye.addItem(label, eye)
        self.eye.setCurrentIndex(self.eye.findData(profile.eye if profile else "both"))
        self.head_step = QCheckBox("Add a step in which I move my &head")
        self.head_step.setChecked(True)
        self.choose(screen_of(profile) or self.screen())
        self.rows.addRow("&Profile", self.name)
        self.rows.addRow("&Monitor", self.monitor)
        self.rows.addRow("&Targets", self.targets)
        self.rows.addRow("&Eyes", self.eye)
        self.rows.addRow(self.head_step)
        self.finish()

    def plan(self) -> Plan:
        name, own = self.name.text().strip(), self._profile
        path = own.path if own and own.path and name == own.name else store.named_path(name)
        return Plan(path, int(self.targets.currentText()), self.eye.currentData(), self.head_step.isChecked())

    def check(self) -> None:
        path = self.plan().path
        if path.exists() and path != (self._profile and self._profile.path):
            raise GazelineError(f"There is already a profile {path.stem}. To calibrate it again, switch to it first.")


class CollectForm(_Form):
    def __init__(self, parent: QWidget | None) -> None:
        note = (
            "Saves whole camera pictures of you, with where you looked, as a labelled folder to train or evaluate on."
            " Measure the lit part of the screen, and the lens from the middle of that part's top edge."
        )
        super().__init__(parent, "Collect a labelled folder", note)
        self.folder, self.subject = QLineEdit(str(Path.home() / "gazeline-data")), QLineEdit("1")
        browse = QPushButton("&Browse…", autoDefault=False)
        browse.clicked.connect(
            lambda: self.folder.setText(QFileDialog.getExistingDirectory(self) or self.folder.text())
        )
        self.targets = QSpinBox(minimum=9, maximum=1000, value=79)
        self.rows.addRow("&Folder", self.folder)
        self.rows.addRow("", browse)
        self.rows.addRow("&Subject", self.subject)
        self.rows.addRow("&Monitor", self.monitor)
        self.rows.addRow("&Targets", self.targets)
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
        self.rows.addRow(label, box)
        return box

    def collection(self) -> Collection:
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


def _unused_name() -> str:
    taken = len(store.profile_names())
    names = (f"Profile {number}" for number in range(1, taken + 2))
    return next(name for name in names if not store.named_path(name).exists())
