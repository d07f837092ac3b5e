"""The Streams menu: a switch for each stream, and who is connected."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QMenu

from gazeline.streams.settings import StreamSettings, start_open_gaze, start_opentrack, start_websocket
from gazeline.ui.actions import action, label, literal, switch
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.host import Host
from gazeline.ui.streams.preferences import TITLES, Preferences, PreferencesForm

if TYPE_CHECKING:
    from gazeline.streams.open_gaze.server import OpenGazeServer
    from gazeline.streams.opentrack import OpentrackSender
    from gazeline.streams.server import Server
    from gazeline.ui.window import MainWindow

_ENTRIES = {
    "open_gaze": "Open &Gaze, for PsychoPy and OpenSesame",
    "websocket": "&WebSocket, for web pages and OBS",
    "opentrack": "open&track, for games",
}
_MOST_LISTED = 10


class StreamsControl(QObject):
    _clients_changed = Signal()

    def __init__(self, host: Host, window: MainWindow) -> None:
        super().__init__(window)
        self._host, self._window = host, window
        self.preferences = Preferences.recall(host)
        self.servers: dict[str, Server] = {}
        self.opentrack: OpentrackSender | None = None
        self.switches = {name: self._switch(name) for name in _ENTRIES}
        self.copy_action = action(self, "&Copy the bubble's address for OBS", self._copy_bubble_address)
        self.connected = QMenu("Who is c&onnected", window)
        self.connected.aboutToShow.connect(self._list_clients)
        self.menu = QMenu("Str&eams", window)
        self.menu.addActions(list(self.switches.values()))
        self.menu.addSeparator()
        self.menu.addMenu(self.connected)
        self.menu.addActions([self.copy_action, action(self, "&Settings…", self._ask_preferences)])
        self.sign = label(role="streaming")
        self.sign.setAccessibleName("Streams")
        window.statusBar().addPermanentWidget(self.sign)
        self._clients_changed.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._show()

    def start(self, settings: StreamSettings) -> list[Server]:
        """Switch on what the command line asks for, without remembering it. Gives the servers."""
        given = {name: str(address) for name in TITLES if (address := getattr(settings, name))}
        own, share = self.preferences, settings.opentrack_gaze_share
        self.preferences = Preferences(
            own.addresses | given,
            " ".join(settings.allowed_origins) or own.origins,
            own.gaze_percent if share is None else round(100 * share),
        )
        for name in given:
            self._start(name)
        self._show()
        return list(self.servers.values())

    def use(self, preferences: Preferences) -> None:
        """Only a stream whose own settings change is restarted, so that the others keep their clients."""
        old, self.preferences = self.preferences, preferences
        preferences.store(self._host)
        for name, entry in self.switches.items():
            moved = old.addresses[name] != preferences.addresses[name]
            if entry.isChecked() and (moved or (name == "websocket" and old.origins != preferences.origins)):
                self._toggle(name, False)
                self._toggle(name, True)
        if self.opentrack:
            self.opentrack.gaze_share = preferences.gaze_percent / 100

    def close(self) -> None:
        for name in TITLES:
            self._toggle(name, False)

    def _switch(self, name: str) -> QAction:
        entry = switch(self, _ENTRIES[name])
        entry.triggered.connect(lambda: self._toggle(name, entry.isChecked()))
        return entry

    def _toggle(self, name: str, on: bool) -> None:
        with self._host.reporting():
            self._start(name) if on else self._stop(name)
        self._show()

    def _start(self, name: str) -> None:
        live, address = self._host.live, self.preferences.address(name)
        if name == "opentrack":
            self.opentrack = start_opentrack(live, address, self.preferences.gaze_percent / 100)
            return
        if name == "websocket":
            self.servers[name] = start_websocket(live, address, self.preferences.allowed_origins)
        else:
            from gazeline.ui.streams.calibrator import DialogCalibrator

            calibration = self._window.calibration
            size_px = display_of(calibration.screen() or QGuiApplication.primaryScreen()).size_px
            self.servers[name] = start_open_gaze(live, address, DialogCalibrator(self._host, calibration), size_px)
        self.servers[name].on_change, self.servers[name].warn = self._clients_changed.emit, self._host.said.emit

    def _stop(self, name: str) -> None:
        stream: Server | OpentrackSender | None = self.servers.pop(name, None)
        if name == "opentrack":
            stream, self.opentrack = self.opentrack, None
        if stream:
            self._host.live.remove_sink(stream)

    def _show(self) -> None:
        for name, entry in self.switches.items():
            entry.setChecked(name in self.servers or (name == "opentrack" and self.opentrack is not None))
        parts = [f"{server.name}: {len(server.clients) or 'nobody'} connected" for server in self.servers.values()]
        self.sign.setText("  ·  ".join(parts + ["opentrack"] * bool(self.opentrack)))
        self.sign.setToolTip("\n".join(self._receivers()))
        self.sign.setVisible(bool(self.sign.text()))
        self.copy_action.setEnabled("websocket" in self.servers)
        # Nothing of ours may cover an experiment's trials.
        open_gaze = cast("OpenGazeServer | None", self.servers.get("open_gaze"))
        self._host.set_stimulus(self, bool(open_gaze and open_gaze.sending))

    def _receivers(self) -> list[str]:
        lines = [f"opentrack: sending to {self.opentrack.address}"] if self.opentrack else []
        for server in self.servers.values():
            names = [client.name for client in server.clients] or ["nobody"]
            if len(names) > _MOST_LISTED:
                names[_MOST_LISTED:] = [f"and {len(names) - _MOST_LISTED} more"]
            lines += [f"{server.name} on {server.address}: {name}" for name in names]
        return lines

    def _list_clients(self) -> None:
        self.connected.clear()
        for line in self._receivers() or ["No stream is on"]:
            self.connected.addAction(literal(line))

    def _copy_bubble_address(self) -> None:
        address = self.servers["websocket"].address
        if address.host in ("0.0.0.0", "::"):
            address = replace(address, host="localhost")
        QGuiApplication.clipboard().setText(url := f"http://{address}/bubble.html")
        self._host.said.emit(f"Copied {url}. In OBS, add a Browser source with this address")

    def _ask_preferences(self) -> None:
        form = PreferencesForm(self._window, self.preferences)
        if form.exec():
            self.use(form.preferences())
        form.deleteLater()
