import csv
import json
import logging
import socket
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.streams.stand_ins import PATIENCE_S, connect_to, read_to_end, result, until
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK, InvalidStatus
from websockets.sync.client import connect

from gazeline.errors import GazelineError
from gazeline.recording.gaze_csv import GazeCsv
from gazeline.sample import GazeSample
from gazeline.streams.address import Address
from gazeline.streams.server import BACKLOG
from gazeline.streams.websocket.origins import origin_of
from gazeline.streams.websocket.server import WebSocketServer, marker_in, to_json


@pytest.fixture
def lab():
    """A server, the markers that reach it, and `client()`, which connects to it under any name."""
    markers = []
    with ExitStack() as stack:
        server = stack.enter_context(closing(WebSocketServer(Address(0), markers.append, ["https://Lab.example/a/"])))
        port = server.address.port

        def raw():
            return stack.enter_context(connect_to(port))

        def client(origin=None, name="127.0.0.1", **options):
            known = set(server.clients)
            made = connect(f"ws://{name}:{port}", sock=raw(), origin=origin, close_timeout=0, **options)
            made = stack.enter_context(made)
            until(lambda: set(server.clients) - known)
            return made

        yield SimpleNamespace(server=server, port=port, markers=markers, client=client, raw=raw)


def fetch(port, path, **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


def test_each_row_of_the_csv_is_one_object_and_the_last_arrive_before_a_polite_goodbye(lab, tmp_path):
    assert not lab.server.wait_for_client(0)
    client = lab.client()
    assert lab.server.wait_for_client(PATIENCE_S)
    pair = replace(result(1), faces=result(1, (1 / 3, 2)).faces + result(1, None, face_id=4).faces)
    with closing(GazeCsv(tmp_path / "gaze.csv")) as table:
        for tracked in result(0, status="no_face"), pair, result(2, status="blink"):
            lab.server.write(tracked)
            table.write(tracked)
    lab.server.close()
    rows = list(csv.DictReader((tmp_path / "gaze.csv").read_text().splitlines()))
    expected = [
        {name: cell if name == "status" else json.loads(cell or "null") for name, cell in row.items()} for row in rows
    ]
    assert [json.loads(client.recv(PATIENCE_S)) for _ in range(4)] == expected
    with pytest.raises(ConnectionClosedOK):
        client.recv(PATIENCE_S)


@given(st.floats(), st.text())
def test_any_row_is_json_that_a_browser_reads(number, name):
    row = json.loads(to_json(GazeSample(frame=0, yaw_deg=number, file=name)), parse_constant=pytest.fail)
    assert row["file"] == name
    assert row["yaw_deg"] is None or row["yaw_deg"] == pytest.approx(number, abs=1e-3)


def test_markers_come_in_and_other_messages_are_ignored(lab):
    client = lab.client()
    for message in "{", "[" * 60000, "[1]", b"\xff", '{"marker": null}', '{"marker": {}}', '{"marker": " "}':
        client.send(message)
    for label in "Tür 1", 7, "two\nlines\ud800":
        client.send(json.dumps({"marker": label}))
    until(lambda: len(lab.markers) >= 3)
    assert lab.markers == ["Tür 1", "7", "two lines"]


@given(st.text(st.characters(codec=None)))
def test_any_label_is_one_line_that_a_file_can_hold(label):
    found = marker_in(json.dumps({"marker": label}))
    assert len(found.encode().decode().splitlines()) <= 1
    assert not label.isalnum() or found == label


def test_programs_its_own_pages_and_allowed_ones_are_let_in_and_named(lab):
    origins = [f"http://127.0.0.1:{lab.port}", f"http://localhost:{lab.port}", "https://lab.example"]
    for origin in *origins, None:
        lab.client(origin)
    *pages, program = (client.name for client in lab.server.clients)
    assert pages == [f"a page from {origin}" for origin in origins]
    assert program.startswith("a program at 127.0.0.1:")


@pytest.mark.parametrize(
    "origin",
    [
        "https://other.example",
        "null",
        "",
        "http://lab.example",
        "https://lab.example.other.example",
        "http://127.0.0.1",
    ],
)
def test_any_other_page_is_refused_and_the_user_is_told_once(lab, origin, caplog):
    for _ in range(2):
        with pytest.raises(InvalidStatus, match="403"):
            lab.client(origin)
    assert not lab.server.wait_for_client(0)
    assert ["--allow-origin" in record.message for record in caplog.records if record.levelno > logging.INFO] == [True]


def test_a_page_whose_name_resolves_to_this_computer_is_refused(lab):
    with pytest.raises(InvalidStatus, match="403"):
        lab.client(f"http://rebound.example:{lab.port}", name="rebound.example")
    assert fetch(lab.port, "/", Host=f"rebound.example:{lab.port}")[0] == 403


def test_it_serves_its_own_pages_and_nothing_else(lab):
    status, headers, text = fetch(lab.port, "/bubble.html?size=5")
    assert (status, headers.get_content_type()) == (200, "text/html")
    assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    assert text == fetch(lab.port, "/")[2]
    assert fetch(lab.port, "/gazeline.js")[1].get_content_type() == "text/javascript"
    assert [fetch(lab.port, path)[0] for path in ("/server.py", "/../address.py")] == [404, 404]
    assert not lab.server.wait_for_client(0)


@pytest.mark.parametrize(
    "typed, origin",
    [
        (" HTTPS://Example.org:443/study?x=1 ", "https://example.org"),
        ("http://localhost:8000/", "http://localhost:8000"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_an_origin_may_be_typed_as_any_address_of_its_pages(typed, origin):
    assert origin_of(typed) == origin


@pytest.mark.parametrize(
    "typed", ["*", "https://*.example", "null", "file:///a.html", "localhost:8000", "", "http://a:b"]
)
def test_an_origin_that_is_none_or_would_admit_everyone_is_refused(typed):
    with pytest.raises(GazelineError, match="such as"):
        origin_of(typed)


def test_deaf_silent_garbled_and_oversized_clients_cost_another_nothing(lab, caplog):
    good, deaf, oversized = lab.client(), lab.client(max_queue=1), lab.client()
    silent, garbled = lab.raw(), lab.raw()
    deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    garbled.sendall(bytes(range(256)) * 20)
    with suppress(ConnectionClosed):
        oversized.send(json.dumps({"marker": "x" * 10**6}))
    with pytest.raises(ConnectionClosed):
        oversized.recv(PATIENCE_S)
    frames = 3 * BACKLOG
    for index in range(frames):
        lab.server.write(result(index))
        assert json.loads(good.recv(PATIENCE_S))["frame"] == index
    late = [-1]
    while late[-1] < frames - 1:
        late.append(json.loads(deaf.recv(PATIENCE_S))["frame"])
    assert late == sorted(late)
    assert BACKLOG <= len(late) < frames
    lab.server.close()
    read_to_end(silent)
    assert not lab.markers
    assert not [record for record in caplog.records if record.levelno > logging.INFO]
