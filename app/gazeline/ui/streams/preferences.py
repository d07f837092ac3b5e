"""The streams' ports and options as the window remembers them, and the form that changes them."""

from dataclasses import dataclass
from typing import Self

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from gazeline.errors import GazelineError
from gazeline.streams.address import THIS_COMPUTER, Address
from gazeline.streams.websocket.origins import origin_of
from gazeline.ui import theme
from gazeline.ui.actions import label
from gazeline.ui.host import Host

TITLES = {"open_gaze": "Open Gaze", "websocket": "WebSocket", "opentrack": "opentrack"}
USUAL_PORTS = {"open_gaze": 4242, "websocket": 8765, "opentrack": 4242}
"""The first is a TCP port and the last a UDP one, so they do not clash."""


@dataclass(frozen=True)
class Preferences:
    """As typed, so that a bad one is a message when its stream starts, and can be seen and mended in the form."""

    addresses: dict[str, str]
    origins: str
    gaze_percent: int

    @classmethod
    def recall(cls, host: Host) -> Self:
        addresses = {name: host.recall(f"streams/{name}", str(port)) for name, port in USUAL_PORTS.items()}
        return cls(addresses, host.recall("streams/origins", ""), host.recall("streams/gaze_percent", 0))

    def store(self, host: Host) -> None:
        for key, value in {**self.addresses, "origins": self.origins, "gaze_percent": self.gaze_percent}.items():
            host.settings.setValue(f"streams/{key}", value)

    def address(self, name: str) -> Address:
        return Address.parse(self.addresses[name])

    @property
    def allowed_origins(self) -> tuple[str, ...]:
        return tuple(map(origin_of, self.origins.replace(",", " ").split()))


class PreferencesForm(QDialog):
    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent)
        self.setWindowTitle("Stream settings")
        self.setMinimumWidth(500)
        self.addresses = {name: QLineEdit(text) for name, text in preferences.addresses.items()}
        self.origins = QLineEdit(preferences.origins, placeholderText="None but Gazeline's own")
        self.origins.setToolTip("Such as https://example.org http://localhost:8000")
        self.gaze_percent = QSpinBox(maximum=100, singleStep=10, suffix=" %")
        self.gaze_percent.setValue(preferences.gaze_percent)
        note = label(f"A port alone means this computer ({THIS_COMPUTER}). HOST:PORT can let gaze out to the network.")
        self.fault = label()
        self.fault.setStyleSheet(f"color: {theme.AMBER.name()}")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        rows = QFormLayout(self, verticalSpacing=10)
        rows.addRow(note)
        rows.addRow("Open &Gaze port", self.addresses["open_gaze"])
        rows.addRow("&WebSocket port", self.addresses["websocket"])
        rows.addRow("&Allowed web pages", self.origins)
        rows.addRow("open&track port", self.addresses["opentrack"])
        rows.addRow("&Share of gaze in opentrack", self.gaze_percent)
        rows.addRow(self.fault)
        rows.addRow(buttons)
        for text in note, self.fault:
            text.setWordWrap(True)

    def preferences(self) -> Preferences:
        addresses = {name: field.text().strip() for name, field in self.addresses.items()}
        return Preferences(addresses, self.origins.text().strip(), self.gaze_percent.value())

    def accept(self) -> None:
        typed = self.preferences()
        try:
            _ = typed.allowed_origins, *map(typed.address, TITLES)
        except GazelineError as error:
            self.fault.setText(str(error))
            self.resize(self.width(), self.heightForWidth(self.width()))
        else:
            super().accept()
