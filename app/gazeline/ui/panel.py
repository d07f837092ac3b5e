"""The strip under the picture: the main person's gaze and its plot, other readings, and the crops."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLabel, QSizePolicy, QSlider, QVBoxLayout, QWidget

from gazeline.sample import GazeSample
from gazeline.tracker import Tracked
from gazeline.ui.actions import label
from gazeline.ui.crops import Crops, eye_patches, face_crops
from gazeline.ui.host import Host
from gazeline.ui.keyboard import ARROW_KEYS, keep_keys
from gazeline.ui.plot import Plot

UNKNOWN = "–"

_STATUSES = {"ok": "Tracking", "unsure": "Unsure", "blink": "Blink", "no_face": "No face"}
_ANGLES = {"Yaw": "Gaze sideways (yaw)", "Pitch": "Gaze up, down (pitch)"}
_COLUMNS = (
    ("Status", "Uncertainty", "Distance", "Eyes open", "Profile"),
    ("Head turn", "Head nod", "Head tilt", "Screen point"),
)
_TIPS = {
    "Yaw": "Positive to the right of the camera's own picture, before any mirroring",
    "Pitch": "Positive upwards",
    "Uncertainty": "How far off the gaze is likely to be",
    "Distance": "From the camera to the eyes",
    "Eyes open": "The person's own left and right eye",
    "Head turn": "The head's yaw, to the person's own left or right",
    "Head nod": "The head's pitch",
    "Head tilt": "The head's roll, towards the person's own left or right shoulder",
    "Screen point": "From the screen's top left corner",
}
_WIDEST_VALUE = "L 100%  R 100%"
_PLOT_PX = 220


class Panel(QFrame):
    """A narrow window loses the crops first, then the plot."""

    def __init__(self, host: Host, plot: Plot) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._host, self._plot = host, plot
        self.values = {name: label(role=name.lower()) for name in _ANGLES}
        self.values |= {name: label() for column in _COLUMNS for name in column}
        for name, value in self.values.items():
            value.setToolTip(_TIPS.get(name, ""))
        self.eyes = Crops("The eyes, as the eye model reads them", eye_patches, 74)
        self.face = Crops("The face, turned to face the camera", face_crops, 156)
        self.smoothing = QSlider(Qt.Orientation.Horizontal)
        self.smoothing.setMaximum(100)
        self.smoothing.setSingleStep(5)
        self.smoothing.setAccessibleName("Smoothing")
        keep_keys(self.smoothing, ARROW_KEYS)
        self.smoothing.setValue(host.recall("view/smoothing_percent", round(100 * host.live.smoother.amount)))
        self.smoothing.valueChanged.connect(self._smooth)
        self._smooth(self.smoothing.value())
        self._angles, self._readings, self._crops = self._make_angles(), self._make_readings(), self._make_crops()
        row = QHBoxLayout(self)
        row.setContentsMargins(16, 6, 16, 6)
        row.setSpacing(18)
        row.addWidget(self._angles)
        row.addWidget(plot, 1)
        row.addWidget(self._readings)
        row.addWidget(self._crops)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.show_numbers(None)

    def show_crops(self, tracked: Tracked | None, mirrored: bool) -> None:
        if self._crops.isVisible():
            for crops in self.eyes, self.face:
                crops.show_face(tracked.faces[0].observation if tracked and tracked.faces else None, mirrored)

    def show_numbers(self, tracked: Tracked | None) -> None:
        sample = tracked.samples[0] if tracked else GazeSample(frame=0)
        sure = sample.status == "ok"
        about = "about " if tracked and tracked.frame.camera.assumed else ""
        distance_cm = sample.origin_z_mm and sample.origin_z_mm / 10
        profile = tracked.correction.profile.name if tracked and tracked.correction else "Not calibrated"
        texts = {
            "Yaw": _format("{:+z.1f}°", sample.yaw_deg if sure else None),
            "Pitch": _format("{:+z.1f}°", sample.pitch_deg if sure else None),
            "Status": _STATUSES[sample.status] if tracked else UNKNOWN,
            "Uncertainty": _format("{:.1f}°", sample.uncertainty_deg),
            "Distance": _format(about + "{:.0f} cm", distance_cm),
            "Eyes open": _format("L {:.0%}  R {:.0%}", sample.left_openness, sample.right_openness),
            "Profile": self._elided(profile) if tracked else UNKNOWN,
            "Head turn": _in_words(sample.head_yaw_deg, "left", "right"),
            "Head nod": _in_words(sample.head_pitch_deg, "up", "down"),
            "Head tilt": _in_words(sample.head_roll_deg, "left", "right"),
            "Screen point": _screen_point(sample) if sure else UNKNOWN,
        }
        for name, text in texts.items():
            self.values[name].setText(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        spare_px = self.width() - self._angles.sizeHint().width() - self._readings.sizeHint().width() - 70
        self._plot.setVisible(spare_px > _PLOT_PX)
        self._crops.setVisible(spare_px > _PLOT_PX + self._crops.sizeHint().width() + 18)

    def _elided(self, text: str) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.values["Profile"].width())

    def _smooth(self, percent: int) -> None:
        self._host.live.smoother.amount = percent / 100
        self._host.settings.setValue("view/smoothing_percent", percent)
        self.smoothing.setToolTip(f"{percent}%. Steadies what is drawn; recordings and streams are not affected.")

    def _make_angles(self) -> QWidget:
        column = QVBoxLayout(box := QWidget())
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(0)
        for name, title in _ANGLES.items():
            column.addWidget(heading := label(title, "muted"))
            column.addWidget(_fixed(self.values[name], "+100.0°"))
            column.addStretch()
            heading.setBuddy(self.values[name])
        return box

    def _make_readings(self) -> QWidget:
        grid = QGridLayout(box := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(2)
        for place, names in enumerate(_COLUMNS):
            for row, name in enumerate(names):
                grid.addWidget(heading := label(name, "muted"), row, 2 * place)
                grid.addWidget(_fixed(self.values[name], _WIDEST_VALUE), row, 2 * place + 1)
                heading.setBuddy(self.values[name])
        self.smoothing.setFixedWidth(self.values["Profile"].width() - 10)
        grid.addWidget(label("Smoothing", "muted"), len(_COLUMNS[1]), 2)
        grid.addWidget(self.smoothing, len(_COLUMNS[1]), 3)
        box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        return box

    def _make_crops(self) -> QWidget:
        grid = QGridLayout(box := QWidget())
        grid.setContentsMargins(0, 4, 0, 2)
        grid.setSpacing(4)
        grid.addWidget(label("What the models see", "muted"), 0, 0, 1, 2)
        grid.addWidget(self.face, 1, 0)
        grid.addWidget(self.eyes, 1, 1)
        return box


def _fixed(value: QLabel, widest: str) -> QLabel:
    """A label of fixed size changes its text without the whole window being laid out again."""
    value.setText(widest)
    value.setFixedSize(value.sizeHint().width() + 10, value.sizeHint().height())
    return value


def _format(template: str, *values: float | None) -> str:
    return UNKNOWN if None in values else template.format(*values).replace("-", "−")


def _screen_point(sample: GazeSample) -> str:
    if (point_px := sample.screen_px) is None:
        return UNKNOWN
    on_screen = (point_px >= 0).all() and (point_px < (sample.screen_width_px, sample.screen_height_px)).all()
    return "{:.0f}, {:.0f} px".format(*point_px) if on_screen else "Off the screen"


def _in_words(angle_deg: float | None, positive: str, negative: str) -> str:
    if angle_deg is None:
        return UNKNOWN
    return f"{abs(whole)}° {positive if whole > 0 else negative}" if (whole := round(angle_deg)) else "0°"
