import socket
import struct
from contextlib import closing
from dataclasses import replace

import pytest
from tests.streams.stand_ins import PATIENCE_S, free_port, result

from gazeline.errors import GazelineError
from gazeline.streams.address import Address
from gazeline.streams.opentrack import OpentrackSender


def poses(results, count, gaze_share=0.0):
    with socket.socket(type=socket.SOCK_DGRAM) as opentrack:
        opentrack.bind(("127.0.0.1", 0))
        opentrack.settimeout(PATIENCE_S)
        with closing(OpentrackSender(Address(opentrack.getsockname()[1]), gaze_share)) as sender:
            for tracked in results:
                sender.write(tracked)
        return [struct.unpack("<6d", opentrack.recv(100)) for _ in range(count)]


def test_the_head_is_six_doubles_in_centimetres_and_degrees_as_the_user_sees_them():
    assert poses([result(0)], 1) == [(-2, 3, 60, -10, -4, 3)]


@pytest.mark.parametrize("share, angles_deg", [(0.25, (-15, -6.5)), (1, (-30, -14))])
def test_a_share_of_the_eyes_turn_is_added(share, angles_deg):
    assert poses([result(0)], 1, share)[0][3:5] == angles_deg


def test_a_blink_or_an_unsure_gaze_does_not_jerk_the_view_and_no_face_sends_nothing():
    frames = [result(0), result(1, status="blink"), result(2, status="unsure", yaw_deg=-50.0)]
    frames += [result(3, status="no_face"), result(4, status="blink", face_id=1)]
    assert [pose[3] for pose in poses(frames, 4, 0.5)] == [-20, -20, -20, -10]


def test_an_onlooker_does_not_steer_while_the_user_is_out_of_view():
    frames = [result(0, face_id=1, head_yaw_deg=40.0), result(1)]
    assert poses([replace(tracked, user_id=0) for tracked in frames], 1)[0][3] == -10


def test_it_goes_on_until_opentrack_starts():
    port = free_port(socket.SOCK_DGRAM)
    with closing(OpentrackSender(Address(port))) as sender, socket.socket(type=socket.SOCK_DGRAM) as opentrack:
        sender.write(result(0))
        sender.write(result(1))
        opentrack.bind(("127.0.0.1", port))
        opentrack.settimeout(PATIENCE_S)
        sender.write(result(2))
        assert len(opentrack.recv(100)) == 48


@pytest.mark.parametrize("share", [-0.1, 30, float("nan")])
def test_a_share_outside_zero_to_one_is_refused(share):
    with pytest.raises(GazelineError, match="between 0 and 1"):
        OpentrackSender(Address(free_port(socket.SOCK_DGRAM)), share)
