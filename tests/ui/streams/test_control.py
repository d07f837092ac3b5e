import socket
from dataclasses import replace

import pytest
from PySide6.QtGui import QGuiApplication
from tests.streams.stand_ins import PATIENCE_S, OpenGazeClient, connect_to, free_port, read_to_end
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from gazeline.streams.address import Address
from gazeline.streams.settings import StreamSettings
from gazeline.ui.streams.control import StreamsControl
from gazeline.ui.streams.preferences import PreferencesForm


@pytest.fixture
def streams(desk):
    """Set to ports that are free."""
    ports = {"open_gaze": free_port(), "websocket": free_port(), "opentrack": free_port(socket.SOCK_DGRAM)}
    desk.streams.use(replace(desk.streams.preferences, addresses={name: str(port) for name, port in ports.items()}))
    return desk.streams


def listed(streams):
    streams.connected.aboutToShow.emit()
    return [entry.text() for entry in streams.connected.actions()]


def test_all_are_off_at_first_and_again_at_the_next_launch(desk, streams):
    assert listed(streams) == ["No stream is on"]
    for entry in streams.switches.values():
        entry.trigger()
    assert len(listed(streams)) == 3
    again = StreamsControl(desk.host, desk.window)
    assert again.preferences == streams.preferences
    assert listed(again) == ["No stream is on"]


def test_the_window_shows_who_is_connected_and_a_switch_hangs_up(desk, streams, until):
    streams.switches["websocket"].trigger()
    address = streams.servers["websocket"].address
    assert streams.sign.text() == "WebSocket: nobody connected"
    streams.copy_action.trigger()
    assert QGuiApplication.clipboard().text() == f"http://127.0.0.1:{address.port}/bubble.html"
    with connect(f"ws://{address}", origin=f"http://{address}", proxy=None) as page:
        until(lambda: streams.sign.text() == "WebSocket: 1 connected")
        assert listed(streams) == [f"WebSocket on {address}: a page from http://{address}"]
        page.send('{"marker": "go"}')
        until(lambda: desk.markers == ["go"])
        streams.switches["websocket"].trigger()
        assert list(page) == []
    assert streams.sign.isHidden()
    assert not streams.switches["websocket"].isChecked()


def test_an_experiment_that_takes_data_counts_as_showing_a_stimulus(desk, streams, until):
    streams.switches["open_gaze"].trigger()
    with OpenGazeClient(streams.servers["open_gaze"].address.port) as experiment:
        for state in 1, 0, 1:
            experiment.set("ENABLE_SEND_DATA", STATE=state)
            until(lambda state=state: desk.host.stimulus_showing == state)
    until(lambda: not desk.host.stimulus_showing)


def test_a_refused_page_is_named(desk, streams, until):
    streams.switches["websocket"].trigger()
    with (
        pytest.raises(InvalidStatus),
        connect(f"ws://{streams.servers['websocket'].address}", origin="https://a.example", proxy=None),
    ):
        pass
    until(lambda: any("refused a page from 'https://a.example'" in text for text in desk.said))


def test_a_port_in_use_is_a_message_and_the_switch_stays_off(desk, streams):
    with socket.create_server(("127.0.0.1", streams.preferences.address("open_gaze").port)):
        streams.switches["open_gaze"].trigger()
    assert "Open Gaze cannot listen" in desk.said[-1]
    assert not streams.switches["open_gaze"].isChecked()


def test_options_switch_streams_on_and_are_not_remembered(desk):
    (server,) = desk.streams.start(
        StreamSettings(websocket=Address(free_port()), allowed_origins=("https://a.example",))
    )
    assert [entry.isChecked() for entry in desk.streams.switches.values()] == [False, True, False]
    with connect(f"ws://{server.address}", origin="https://a.example", proxy=None):
        assert server.wait_for_client(PATIENCE_S)
    assert not desk.host.settings.contains("streams/origins")


def test_new_settings_are_checked_and_restart_only_the_stream_that_they_change(desk, streams):
    for entry in streams.switches.values():
        entry.trigger()
    form = PreferencesForm(desk.window, streams.preferences)
    form.origins.setText("*")
    form.accept()
    assert "any web page" in form.fault.text()
    assert not form.result()
    form.origins.setText("https://a.example, https://b.example/study")
    form.gaze_percent.setValue(30)
    form.accept()
    assert form.result()
    ports = {name: server.address.port for name, server in streams.servers.items()}
    with OpenGazeClient(ports["open_gaze"]) as experiment, connect_to(ports["websocket"]) as earlier:
        streams.use(form.preferences())
        assert experiment.get("API_ID")["tag"] == "ACK"
        assert read_to_end(earlier) == b""
    with connect(f"ws://127.0.0.1:{ports['websocket']}", origin="https://b.example", proxy=None):
        assert streams.opentrack.gaze_share == 0.3
