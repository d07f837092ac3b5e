"""The Open Gaze port: a Session for each connection, and a record of each frame for those that asked."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from gazeline.sources.clock import now_s
from gazeline.streams.address import Address
from gazeline.streams.open_gaze.calibration import Calibrator
from gazeline.streams.open_gaze.protocol import CommandReader, Fields, NotOpenGaze
from gazeline.streams.open_gaze.records import Records
from gazeline.streams.open_gaze.session import Session, Shared
from gazeline.streams.server import Client, Server

if TYPE_CHECKING:
    from gazeline.sources import Source
    from gazeline.tracker import Tracked

_READ_BYTES = 4096


class OpenGazeServer(Server):
    """With no `calibrator`, a calibration is answered as failed."""

    name = "Open Gaze"

    def __init__(
        self,
        address: Address,
        on_marker: Callable[[str], None],
        calibrator: Calibrator | None = None,
        screen_size_px: tuple[int, int] | None = None,
        held: bool = False,
    ) -> None:
        self._shared = Shared(on_marker, calibrator, screen_size_px)
        self._sessions: dict[Client, Session] = {}
        self._records = Records()
        self._from_camera = self._warned = False
        super().__init__(address, held)

    @property
    def sending(self) -> bool:
        """Whether a client takes data now, as an experiment does during its trials. `on_change` tells of it too."""
        return any(session.wants_data for session in tuple(self._sessions.values()))

    def begin(self, source: Source) -> None:
        self._from_camera = source.live

    def _take(self, tracked: Tracked) -> None:
        sample, self._shared.camera_size_px = tracked.samples[0], tracked.frame.size_px
        if sample.screen_width_px and sample.screen_height_px:
            self._shared.screen_size_px = sample.screen_width_px, sample.screen_height_px
        elif sample.status == "ok" and self._ready.is_set() and not self._warned:
            self._warned = True
            self.warn("Open Gaze sends every point as invalid until there is a calibration with a screen")
        if self.clients:
            captured_s = sample.time_s if self._from_camera and sample.time_s is not None else now_s()
            self._soon(self._post, self._records.of(tracked, captured_s))

    def _post(self, fields: Fields) -> None:
        fields = {**fields, "USER": self._shared.user_data.for_next_record()}
        for client, session in self._sessions.items():
            if session.wants_data:
                client.post(session.record(fields))

    async def _listen(self, listener: socket.socket) -> None:
        self._server = await asyncio.start_server(self._converse, sock=listener)

    def _hang_up(self) -> None:
        self._server.close()
        for transport in self._transports:
            transport.close()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def say(line: str) -> None:
            if not writer.is_closing():
                writer.write(line.encode())

        async def send(line: str) -> None:
            say(line)
            await writer.drain()

        self._transports.add(writer.transport)
        with closing(writer), suppress(OSError, NotOpenGaze):
            if not (peer := writer.get_extra_info("peername")):
                return  # It has gone already.
            client = Client(f"a program at {Address(peer[1], peer[0])}", writer.transport, send)
            # Answers do not wait in the client's queue, where they could be dropped.
            session = self._sessions[client] = Session(self._shared, say, self._soon)
            try:
                async with self._serving(client):
                    await self._hear(reader, writer, client, session)
            finally:
                self._sessions.pop(client).close()
                self.on_change()

    async def _hear(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, client: Client, session: Session
    ) -> None:
        commands = CommandReader()
        while data := await reader.read(_READ_BYTES):
            for command in commands.feed(data):
                wanted = session.wants_data
                session.handle(command)
                if session.wants_data != wanted:
                    self.on_change()
                if session.wants_data:
                    self._ready.set()
                else:
                    client.waiting.clear()
                await client.throttle()
                await writer.drain()
            await client.throttle(len(data))
