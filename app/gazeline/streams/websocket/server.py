"""One JSON object for each row of the gaze CSV goes out, and markers come in."""

import asyncio
import json
import logging
import math
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from http import HTTPStatus
from importlib.resources import files
from typing import TYPE_CHECKING, cast

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from gazeline.recording.gaze_csv import cells
from gazeline.sample import COLUMNS, GazeSample
from gazeline.streams.address import Address
from gazeline.streams.server import MAX_MESSAGE_BYTES, Client, Server, plain_text
from gazeline.streams.websocket.origins import origin_of

if TYPE_CHECKING:
    from gazeline.tracker import Tracked

# Outside logging's tree: a client that speaks nonsense is its own affair, and must not fill the user's terminal.
_silent = logging.Logger(__name__, logging.CRITICAL)

PAGES = {"/": "bubble.html", "/bubble": "bubble.html"} | {
    f"/{name}": name for name in ("bubble.html", "gazeline.js", "jspsych-gazeline.js")
}
_TYPES = {"html": "text/html; charset=utf-8", "js": "text/javascript; charset=utf-8"}
_MOST_WARNINGS = 10


def to_json(sample: GazeSample) -> str:
    """Numbers are rounded as in the CSV."""
    row = {}
    for column, cell in zip(COLUMNS, cells(sample), strict=True):
        value = getattr(sample, column)
        row[column] = (float(cell) if math.isfinite(value) else None) if isinstance(value, float) else value
    return json.dumps(row, separators=(",", ":"))


def marker_in(message: str | bytes) -> str:
    """The label of `{"marker": label}`; empty for any other message."""
    try:
        label = json.loads(message)["marker"]
    except ValueError, TypeError, KeyError, RecursionError:
        return ""
    return plain_text(str(label)) if type(label) in (str, int, float) else ""


class WebSocketServer(Server):
    name = "WebSocket"

    def __init__(
        self,
        address: Address,
        on_marker: Callable[[str], None],
        allowed_origins: Iterable[str] = (),
        held: bool = False,
    ) -> None:
        self._on_marker = on_marker
        self._allowed = {origin_of(origin) for origin in allowed_origins}
        self._warned: set[str] = set()
        super().__init__(address, held)

    def _take(self, tracked: Tracked) -> None:
        if self.clients:
            self._soon(self._post, [to_json(sample) for sample in tracked.samples])

    def _post(self, messages: list[str]) -> None:
        for client in self.clients:
            for message in messages:
                client.post(message)

    async def _listen(self, listener: socket.socket) -> None:
        transports = self._transports

        class Connection(ServerConnection):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                transports.add(self.transport)

        self._server = await serve(
            self._converse,
            sock=listener,
            process_request=self._admit,
            create_connection=Connection,
            max_size=MAX_MESSAGE_BYTES,
            compression=None,
            ping_interval=None,
            server_header=None,
            logger=_silent,
        )

    def _hang_up(self) -> None:
        self._server.close()

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        """None lets the WebSocket handshake go on."""
        welcome = self._allowed | self._own_origins(connection)
        for origin in request.headers.get_all("Origin"):
            if origin not in welcome:
                self._warn_of(origin)
                return connection.respond(HTTPStatus.FORBIDDEN, "Gazeline does not let this origin in.\n")
        if "Upgrade" in request.headers:
            return None
        if not any(f"http://{host.lower()}" in welcome for host in request.headers.get_all("Host")):
            return connection.respond(HTTPStatus.FORBIDDEN, "Gazeline does not answer to this name.\n")
        return _page(connection, request.path.partition("?")[0])

    def _own_origins(self, connection: ServerConnection) -> set[str]:
        # Never from the Host header: a page can have its own name resolve to this computer (DNS rebinding).
        hosts = {self.address.host, connection.local_address[0]}
        if hosts & {"127.0.0.1", "::1"}:
            hosts.add("localhost")
        return {origin_of(f"http://{Address(self.address.port, host)}") for host in hosts}

    def _warn_of(self, origin: str) -> None:
        if origin not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(origin)
            page = "a page opened from a file" if origin in ("null", "file://") else f"a page from {origin[:100]!r}"
            self.warn(f"WebSocket refused {page}. Origins are allowed by --allow-origin, or under Streams › Settings")

    async def _converse(self, connection: ServerConnection) -> None:
        host, port = connection.remote_address[:2]
        origin = cast(Request, connection.request).headers.get("Origin")
        name = f"a page from {origin}" if origin else f"a program at {Address(port, host)}"
        client = Client(name, connection.transport, connection.send)
        async with self._serving(client):
            self._ready.set()
            with suppress(ConnectionClosed):
                async for message in connection:
                    if label := marker_in(message):
                        self._on_marker(label)
                    await client.throttle(len(message))


def _page(connection: ServerConnection, path: str) -> Response:
    if path not in PAGES:
        return connection.respond(HTTPStatus.NOT_FOUND, f"Gazeline serves {', '.join(PAGES)}\n")
    response = connection.respond(HTTPStatus.OK, files(__package__).joinpath(PAGES[path]).read_text("utf-8"))
    del response.headers["Content-Type"]
    response.headers["Content-Type"] = _TYPES[PAGES[path].rpartition(".")[2]]
    # In a frame, the bubble would carry gaze into a page that was not let in.
    response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    response.headers["Cache-Control"] = "no-cache"
    return response
