"""Head pose for games, as the packet that opentrack's "UDP over network" input reads."""

import socket
import struct
from contextlib import suppress
from typing import TYPE_CHECKING

from gazeline.errors import GazelineError
from gazeline.streams.address import Address
from gazeline.streams.user import without_onlookers

if TYPE_CHECKING:
    from gazeline.tracker import Tracked

PACKET = struct.Struct("<6d")
"""Centimetres to the user's right, up and back; then degrees to the user's right, up, and of roll."""


class OpentrackSender:
    """A Sink. `gaze_share` of the eyes' turn in the head is added to the head's: at 1 the view follows the gaze."""

    drops_oldest = True

    def __init__(self, address: Address, gaze_share: float = 0.0) -> None:
        if not 0 <= gaze_share <= 1:
            raise GazelineError(f"opentrack's share of gaze must be between 0 and 1, not {gaze_share}")
        self.address, self.gaze_share = address, gaze_share
        try:
            # IPv4 first, where a name has both kinds of address.
            found = min(socket.getaddrinfo(address.host, address.port, type=socket.SOCK_DGRAM))
        except OSError, UnicodeError:
            raise GazelineError(f"opentrack: found no computer named {address.host}") from None
        self._target = found[4]
        self._socket = socket.socket(found[0], socket.SOCK_DGRAM)
        self._face_id: int | None = None
        self._eyes_deg = (0.0, 0.0)

    def write(self, tracked: Tracked) -> None:
        sample = without_onlookers(tracked).samples[0]
        x_mm, y_mm, z_mm = sample.origin_x_mm, sample.origin_y_mm, sample.origin_z_mm
        yaw_deg, pitch_deg = sample.head_yaw_deg, sample.head_pitch_deg
        if x_mm is None or y_mm is None or z_mm is None or yaw_deg is None or pitch_deg is None:
            return  # opentrack holds the last pose.
        if sample.face_id != self._face_id:
            self._face_id, self._eyes_deg = sample.face_id, (0.0, 0.0)
        # Through a blink the eyes keep their last turn, or the view would jump.
        if sample.status == "ok" and sample.yaw_deg is not None and sample.pitch_deg is not None:
            self._eyes_deg = sample.yaw_deg - yaw_deg, sample.pitch_deg - pitch_deg
        yaw_deg += self.gaze_share * self._eyes_deg[0]
        pitch_deg += self.gaze_share * self._eyes_deg[1]
        packet = PACKET.pack(-x_mm / 10, -y_mm / 10, z_mm / 10, -yaw_deg, pitch_deg, sample.head_roll_deg)
        with suppress(OSError):  # A network that is down for a moment must not end the stream.
            self._socket.sendto(packet, self._target)

    def close(self) -> None:
        self._socket.close()
