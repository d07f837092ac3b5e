"""The side panel: the main person's numbers and crops, and how much to smooth."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLabel, QScrollArea, QSizePolicy, QSlider, QVBoxLayout

from gazeline.sample import GazeSample
from gazeline.tracker import Tracked
from gazeline.ui.actions import label
from gazeline.ui.crops import WIDTH_PX, Crops, eye_patches, face_crops
from gazeline.ui.host import Host

UNKNOWN = "–"

_STATUSES = {"ok": "Tracking", "unsure": "Unsure", "blink": "Blink", "no_face": "No face"}
_ROWS = ("Status", "Uncertainty", "Distance", "Head", "Eyes open", "Screen point", "Profile")
_MARGIN_PX = 18


class Panel(QScrollArea):
    def __init__(self, host: Host) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setObjectName("panel")
        self.setFixedWidth(WIDTH_PX + 2 * _MARGIN_PX)
        self._host = host
        self.values = {"Yaw": label(role="yaw"), "Pitch": label(role="pitch")} | {name: label() for name in _ROWS}
        self.eyes, self.face = Crops(eye_patches), Crops(face_crops)
        self.smoothing = QSlider(Qt.Orientation.Horizontal)
        self.smoothing.setMaximum(100)
        self.smoothing.setSingleStep(5)
        self.smoothing.setAccessibleName("Smoothing")
        self.smoothing.setToolTip("Steadies what is drawn. Recordings and streams are not affected.")
        self._amount = label(role="muted")
        self.smoothing.setValue(host.recall("view/smoothing_percent", round(100 * host.live.smoother.amount)))
        self.smoothing.valueChanged.connect(self._smooth)
        self._smooth(self.smoothing.value())
        self.setWidget(self._lay_out())
        self.show_profile(host.tracker.profile.name if host.tracker.profile else "")
        self.show_numbers(None)

    def show_crops(self, tracked: Tracked | None, mirrored: bool) -> None:
        for crops in self.eyes, self.face:
            crops.show_face(tracked.faces[0].observation if tracked and tracked.faces else None, mirrored)

    def show_numbers(self, tracked: Tracked | None) -> None:
        sample = tracked.samples[0] if tracked else GazeSample(frame=0)
        sure = sample.status == "ok"
        about = "about " if tracked and tracked.frame.camera.assumed else ""
        distance_cm = sample.origin_z_mm and sample.origin_z_mm / 10
        texts = {
            "Yaw": _format("{:+z.1f}°", sample.yaw_deg if sure else None),
            "Pitch": _format("{:+z.1f}°", sample.pitch_deg if sure else None),
            "Status": _STATUSES[sample.status] if tracked else UNKNOWN,
            "Uncertainty": _format("{:.1f}°", sample.uncertainty_deg),
            "Distance": _format(about + "{:.0f} cm", distance_cm),
            "Head": _format(
                "{:+z.0f}°  {:+z.0f}°  {:+z.0f}°", sample.head_yaw_deg, sample.head_pitch_deg, sample.head_roll_deg
            ),
            "Eyes open": _format("L {:.0%}  R {:.0%}", sample.left_openness, sample.right_openness),
            "Screen point": _format("{:z.0f}, {:z.0f} px", sample.screen_x_px if sure else None, sample.screen_y_px),
        }
        for name, text in texts.items():
            self.values[name].setText(text)

    def show_profile(self, name: str) -> None:
        shown = self.fontMetrics().elidedText(name or "Not calibrated", Qt.TextElideMode.ElideRight, WIDTH_PX // 2)
        self.values["Profile"].setText(shown)

    def _smooth(self, percent: int) -> None:
        self._host.live.smoother.amount = percent / 100
        self._host.settings.setValue("view/smoothing_percent", percent)
        self._amount.setText(f"{percent}%" if percent else "Off")

    def _lay_out(self) -> QFrame:
        angles, rows = QGridLayout(), QGridLayout()
        angles.setVerticalSpacing(0)
        rows.setVerticalSpacing(7)
        for place, name in enumerate(("Yaw", "Pitch")):
            angles.addWidget(_heading(name), 0, place)
            angles.addWidget(self.values[name], 1, place)
            angles.setColumnStretch(place, 1)
        for place, name in enumerate(_ROWS):
            rows.addWidget(label(name, "muted"), place, 0)
            rows.addWidget(self.values[name], place, 1)
            self.values[name].setAlignment(Qt.AlignmentFlag.AlignRight)
        rows.setColumnStretch(1, 1)
        for value in self.values.values():
            value.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.values["Head"].setToolTip("Yaw, pitch and roll")
        smoothing = QHBoxLayout()
        smoothing.addWidget(_heading("Smoothing"), 1)
        smoothing.addWidget(self._amount)

        frame = QFrame()
        column = QVBoxLayout(frame)
        column.setContentsMargins(_MARGIN_PX, _MARGIN_PX, _MARGIN_PX - 1, _MARGIN_PX)
        column.setSpacing(8)
        column.addLayout(angles)
        column.addSpacing(6)
        column.addLayout(rows)
        for title, crops in ("Eye patches", self.eyes), ("Normalised face", self.face):
            column.addSpacing(14)
            column.addWidget(_heading(title))
            column.addWidget(crops)
        column.addSpacing(14)
        column.addStretch()
        column.addLayout(smoothing)
        column.addWidget(self.smoothing)
        return frame


def _heading(text: str) -> QLabel:
    return label(text.upper(), "heading")


def _format(template: str, *values: float | None) -> str:
    return UNKNOWN if None in values else template.format(*values).replace("-", "−")
