import socket
import xml.etree.ElementTree as xml
from contextlib import ExitStack, closing, suppress
from queue import Queue
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.streams.stand_ins import (
    PATIENCE_S,
    OpenGazeClient,
    as_psychopy_reads,
    connect_to,
    read_to_end,
    result,
    until,
)

from gazeline.errors import GazelineError
from gazeline.streams.address import Address
from gazeline.streams.open_gaze.calibration import CalibrationResult
from gazeline.streams.open_gaze.protocol import Command
from gazeline.streams.open_gaze.records import FIELDS
from gazeline.streams.open_gaze.server import OpenGazeServer
from gazeline.streams.open_gaze.session import Session, Shared
from gazeline.streams.server import BACKLOG

PSYCHOPY_SWITCHES = (
    "POG_LEFT POG_RIGHT PUPIL_LEFT PUPIL_RIGHT POG_FIX POG_BEST EYE_LEFT EYE_RIGHT COUNTER DIAL GSR HR HR_PULSE TIME"
    " TIME_TICK"
)


@pytest.fixture
def lab():
    """A server, the markers and calibrations that reach it, and `client()`."""
    markers, started, cancelled = [], Queue(), Queue()
    calibrator = SimpleNamespace(start=started.put, cancel=cancelled.put)
    with ExitStack() as stack:
        server = stack.enter_context(closing(OpenGazeServer(Address(0), markers.append, calibrator, (1280, 720))))
        yield SimpleNamespace(
            server=server,
            markers=markers,
            started=lambda: started.get(timeout=PATIENCE_S),
            cancelled=lambda: cancelled.get(timeout=PATIENCE_S),
            starts=started,
            client=lambda: stack.enter_context(OpenGazeClient(server.address.port)),
            raw=lambda: stack.enter_context(connect_to(server.address.port)),
        )


def test_each_client_gets_the_fields_that_it_asked_for_once_it_asks_for_data(lab):
    first, second = lab.client(), lab.client()
    first.enable("COUNTER", "POG_BEST")
    second.enable("TIME")
    assert not lab.server.wait_for_client(0)
    first.enable("DATA")
    assert lab.server.wait_for_client(PATIENCE_S)
    lab.server.write(result(3))
    assert first.next() == {"tag": "REC", "CNT": "1", "BPOGX": "0.25000", "BPOGY": "0.75000", "BPOGV": "1"}
    first.set("ENABLE_SEND_DATA", STATE=0)
    second.enable("DATA")
    lab.server.write(result(6))
    assert second.next() == {"tag": "REC", "TIME": "0.20000"}
    first.send("GET", "API_ID")
    assert first.next() == {"tag": "ACK", "ID": "API_ID", "VALUE": "2.0"}


def test_sizes_are_told_before_and_after_the_first_frame(lab):
    client = lab.client()
    assert client.get("SCREEN_SIZE").items() >= {"X": "0", "Y": "0", "WIDTH": "1280", "HEIGHT": "720"}.items()
    lab.server.write(result(0))
    assert client.get("SCREEN_SIZE")["WIDTH"] == "1920"
    assert client.get("CAMERA_SIZE").items() >= {"WIDTH": "64", "HEIGHT": "48"}.items()


def test_a_cameras_ticks_are_its_capture_times(lab):
    client = lab.client()
    client.enable("TIME_TICK", "DATA")
    lab.server.begin(SimpleNamespace(live=True))
    frequency = int(client.get("TIME_TICK_FREQUENCY")["FREQ"])
    lab.server.write(result(45))
    assert int(client.next()["TIME_TICK"]) / frequency == 1.5


def test_user_data_is_a_marker_and_comes_back_in_the_records(lab):
    client, seen = lab.client(), []
    client.enable("USER_DATA", "DATA")

    def frames(count):
        for _ in range(count):
            lab.server.write(result(len(seen)))
            seen.append(client.next("REC")["USER"])

    client.set("USER_DATA", VALUE="var side=left", DUR=1)
    frames(2)
    client.set("USER_DATA", VALUE="Tür <1>")
    frames(2)
    for label in "a", "b\tc", "0":
        client.set("USER_DATA", VALUE=label, DUR=1)
    frames(2)
    assert seen == ["var side=left", "0", "Tür <1>", "Tür <1>", "a | b c", "0"]
    assert lab.markers == ["var side=left", "Tür <1>", "a", "b c"]


def test_psychopys_way_of_reading_copes_with_every_line(lab):
    raw = lab.raw()
    opening = [f'<SET ID="ENABLE_SEND_{name}" STATE="1" />\r\n' for name in [*PSYCHOPY_SWITCHES.split(), "DATA"]]
    raw.sendall("".join([*opening, '<SET ID="USER_DATA" VALUE="trial = 1"/>\r\n']).encode())
    until(lambda: lab.markers)
    lab.server.write(result(0))
    lab.server.close()
    lines = [as_psychopy_reads(line) for line in read_to_end(raw).decode().splitlines()]
    assert [line["tag"] for line in lines] == ["ACK"] * 17 + ["REC"]
    assert lines[-1].items() >= {"FPOGX": "0.25000", "LPOGV": "1", "LPUPILD": "0.00000", "GSRV": "0"}.items()
    assert lab.markers == ["trial = 1"]


def test_a_calibration_tells_its_targets_and_its_result(lab):
    client = lab.client()
    client.set("CALIBRATE_DELAY", VALUE=1.5)
    client.set("CALIBRATE_TIMEOUT", VALUE="1,0")
    assert client.set("CALIBRATE_CLEAR")["PTS"] == "0"
    client.set("CALIBRATE_ADDPOINT", X=0.1, Y=0.9)
    assert client.set("CALIBRATE_ADDPOINT", X=0.5, Y=0.2).items() >= {"PTS": "2", "Y1": "0.90000"}.items()
    for expected in ("S1 R1 S2 R2", "S1 R1 S2 R2 S1"):  # PyGaze waits for one more target from the second time on.
        assert client.set("CALIBRATE_START", STATE=1)["STATE"] == "1"
        client.set("CALIBRATE_START", STATE=1)
        job = lab.started()
        assert lab.starts.empty()
        assert (job.request.points, job.request.delay_s, job.request.duration_s) == (((0.1, 0.9), (0.5, 0.2)), 1.5, 1)
        for point in job.request.points:
            job.show_target(point)
        job.finish(CalibrationResult((((0.1, 0.9), (0.12, 0.88)), ((0.5, 0.2), None)), 44.0))
        job.finish(None)
        told = [client.next() for _ in expected.split()]
        assert " ".join(line["ID"].removeprefix("CALIB_")[0] + line["PT"] for line in told) == expected
        found = client.next()
        assert [found[name] for name in ("ID", "CALX1", "LX1", "RY1", "LV1", "RV2")] == [
            *("CALIB_RESULT", "0.10000", "0.12000", "0.88000", "1", "0")
        ]
        assert client.get("CALIBRATE_RESULT_SUMMARY").items() >= {"AVE_ERROR": "44.00000", "VALID_POINTS": "1"}.items()


def test_a_calibration_ends_with_its_client_and_no_other_client_can_disturb_it(lab):
    first, second = lab.client(), lab.client()
    first.set("CALIBRATE_START", STATE=1)
    job = lab.started()
    second.set("CALIBRATE_START", STATE=1)
    assert second.next("CAL", "CALIB_RESULT")["LV1"] == "0"
    second.set("CALIBRATE_START", STATE=0)
    assert first.get("CALIBRATE_START")["STATE"] == "1"
    first.close()
    assert lab.cancelled() is job
    second.set("CALIBRATE_START", STATE=1)
    second.set("CALIBRATE_START", STATE=0)
    assert lab.cancelled() is lab.started()


def test_with_no_dialog_a_calibration_is_answered_as_failed():
    with closing(OpenGazeServer(Address(0), print)) as server, OpenGazeClient(server.address.port) as client:
        client.set("CALIBRATE_SHOW", STATE=1)
        client.set("CALIBRATE_START", STATE=1)
        found = client.next("CAL", "CALIB_RESULT")
        assert [found[f"{eye}V{number}"] for eye in "LR" for number in range(1, 6)] == ["0"] * 10
        assert client.get("CALIBRATE_RESULT_SUMMARY")["VALID_POINTS"] == "0"


names = "START SHOW DELAY TIMEOUT CLEAR RESET ADDPOINT RESULT_SUMMARY"
commands = st.builds(
    Command,
    st.sampled_from(["GET", "SET"]),
    st.sampled_from(
        [f"CALIBRATE_{name}" for name in names.split()]
        + ["ENABLE_SEND_DATA", "USER_DATA", "SCREEN_SIZE", "API_ID", "UNKNOWN"]
    ),
    st.dictionaries(
        st.sampled_from(["STATE", "VALUE", "X", "Y", "WIDTH", "HEIGHT", "DUR"]),
        st.sampled_from(["0", "1", "0.5", "nan", "inf", "-1", "1e999", ""]) | st.text(max_size=5),
        min_size=4,
    ),
)


@given(st.lists(commands, max_size=20))
def test_every_command_gets_one_answer_in_true_xml(sent):
    lines = []
    session = Session(Shared(lambda label: None), lines.append, lambda function, *values: function(*values))
    for command in sent:
        session.handle(command)
    answers = [line for line in map(xml.fromstring, lines) if line.tag in ("ACK", "NACK")]
    assert [answer.get("ID") for answer in answers] == [command.id for command in sent]


def test_what_is_not_understood_is_refused_and_changes_nothing(lab):
    client = lab.client()
    assert client.get("TELEPORT")["tag"] == "NACK"
    assert client.set("CALIBRATE_ADDPOINT", X="nan", Y=0.5)["tag"] == "NACK"
    assert client.set("ENABLE_SEND_DATA", STATE="maybe")["tag"] == "NACK"
    assert (client.get("CALIBRATE_ADDPOINT")["PTS"], client.get("ENABLE_SEND_DATA")["STATE"]) == ("5", "0")


def test_a_web_pages_request_is_cut_off_unanswered(lab):
    raw, body = lab.raw(), '<SET ID="USER_DATA" VALUE="x" />\r\n<SET ID="ENABLE_SEND_DATA" STATE="1" />\r\n'
    raw.sendall(f"POST / HTTP/1.1\r\nContent-Type: text/plain\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
    assert read_to_end(raw) == b""
    assert not lab.markers
    assert not lab.server.wait_for_client(0)


def test_deaf_silent_garbled_and_oversized_clients_cost_another_nothing(lab):
    good, deaf, _silent, garbled, oversized = lab.client(), lab.client(), lab.raw(), lab.raw(), lab.raw()
    deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    deaf.enable(*FIELDS, "DATA")
    good.enable("COUNTER", "DATA")
    garbled.sendall(b"<" + bytes(range(256)) * 20)
    with suppress(OSError):
        oversized.sendall(b'<SET ID="USER_DATA" VALUE="' + b"x" * 10**6)
    assert read_to_end(oversized) == b""
    frames = 3 * BACKLOG
    for index in range(frames):
        lab.server.write(result(index))
        assert good.next()["CNT"] == str(index + 1)
    late = [int(deaf.next()["CNT"])]
    while late[-1] < frames:
        late.append(int(deaf.next()["CNT"]))
    assert late == sorted(late)
    assert BACKLOG <= len(late) < frames


def test_closing_waits_for_no_client_and_frees_the_port(lab):
    deaf = lab.client()
    deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**12)
    deaf.enable(*FIELDS, "DATA")
    with pytest.raises(GazelineError, match=f"Open Gaze cannot listen on 127.0.0.1:{lab.server.address.port}: .*use"):
        OpenGazeServer(lab.server.address, print)
    for index in range(BACKLOG):
        lab.server.write(result(index))
    lab.server.close()
    assert lab.server.clients == ()
    OpenGazeServer(lab.server.address, print).close()
