"""What the Open Gaze and WebSocket servers share: a thread of their own, and a queue for each client."""

import asyncio
import logging
import re
import socket
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakSet

from gazeline.errors import GazelineError
from gazeline.streams.address import Address

if TYPE_CHECKING:
    from gazeline.tracker import Tracked

MAX_MESSAGE_BYTES = 2**16
"""A client that sends more in one message is disconnected."""
BACKLOG = 600
"""How many messages wait for a client that does not read, before its oldest are dropped."""
LINGER_S = 0.5
"""How long clients have to take their last messages when the server closes."""

_BURST, _BURST_S = 100, 0.1
_STEP_S = 0.005
_SEND_BUFFER_BYTES = 2**16
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain_text(text: str) -> str:
    """A client's words as one line that a file, a terminal and XML can all hold."""
    return " ".join(_NOT_TEXT.sub(" ", text).split())


class Client:
    """One connection. Use it on the server's thread only."""

    def __init__(self, name: str, transport: asyncio.WriteTransport, send: Callable[[str], Awaitable[None]]) -> None:
        self.name, self._send = name, send
        self.waiting: deque[str] = deque(maxlen=BACKLOG)
        self._has_waiting = asyncio.Event()
        self._heard, self._burst_ends_s = 0, 0.0
        connection = transport.get_extra_info("socket")
        # Left alone, the system would keep minutes of stale gaze for a client that does not read, and would hold a
        # message back until the last one was acknowledged. asyncio sees to the second only on listeners of its own.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def post(self, message: str) -> None:
        self.waiting.append(message)
        self._has_waiting.set()

    async def deliver(self) -> None:
        while await self._has_waiting.wait():
            while self.waiting:
                await self._send(self.waiting.popleft())
            self._has_waiting.clear()

    async def throttle(self, size_bytes: int = 0) -> None:
        """Await it for each message heard, so that a flood takes no time from tracking or from other clients."""
        self._heard += 1 + size_bytes // 1000
        if self._heard >= _BURST:
            self._heard, loop = 0, asyncio.get_running_loop()
            await asyncio.sleep(self._burst_ends_s - loop.time())
            self._burst_ends_s = loop.time() + _BURST_S


class Server(ABC):
    """A Sink that listens from when it is made until it is closed.

    One that is `held` has its port, but answers nobody until the first frame or `wait_for_client`. By then its owner
    has made the recording that an eager client's first marker belongs in.
    """

    name: ClassVar[str]
    drops_oldest = True

    def __init__(self, address: Address, held: bool = False) -> None:
        self.clients: tuple[Client, ...] = ()
        """Who is connected. Any thread may read it."""
        self.on_change: Callable[[], None] = lambda: None
        """Called on the server's thread when a client comes or goes."""
        self.warn: Callable[[str], None] = logging.getLogger(__name__).warning
        """Tells the user, from any thread, why a client gets nothing."""
        self._ready, self._released = threading.Event(), threading.Event()
        if not held:
            self._released.set()
        self._closing = asyncio.Event()
        self._transports: WeakSet[asyncio.WriteTransport] = WeakSet()
        listener = self._bind(address)
        self.address = Address(listener.getsockname()[1], address.host)
        self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._run, args=[listener], name=f"gazeline {self.name}", daemon=True)
        self._thread.start()

    def wait_for_client(self, timeout_s: float) -> bool:
        """Whether a client has asked for data by then."""
        self._released.set()
        return self._ready.wait(timeout_s)

    def write(self, tracked: Tracked) -> None:
        self._released.set()
        self._take(tracked)

    def close(self) -> None:
        self._released.set()
        self._soon(self._closing.set)
        self._thread.join()

    @abstractmethod
    def _take(self, tracked: Tracked) -> None:
        """Hand a frame's messages to the server's thread with `_soon`."""

    @abstractmethod
    async def _listen(self, listener: socket.socket) -> None:
        """Start accepting. Each new connection's transport goes into `_transports`."""

    @abstractmethod
    def _hang_up(self) -> None:
        """Stop accepting, and start to close each connection politely."""

    def _soon(self, function: Callable[..., object], *arguments: object) -> None:
        """Call it on the server's thread, unless the server has closed."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(function, *arguments)

    @asynccontextmanager
    async def _serving(self, client: Client) -> AsyncIterator[None]:
        """While this lasts, the client is listed and is sent what is posted to it."""
        delivery = asyncio.create_task(client.deliver())
        self.clients += (client,)
        self.on_change()
        try:
            yield
        finally:
            self.clients = tuple(other for other in self.clients if other is not client)
            self.on_change()
            delivery.cancel()
            await asyncio.gather(delivery, return_exceptions=True)

    def _bind(self, address: Address) -> socket.socket:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        try:
            return socket.create_server((address.host, address.port), family=family)
        except (OSError, TypeError) as error:
            cause = (getattr(error, "strerror", None) or "no such host").partition(" (while")[0]
            raise GazelineError(f"{self.name} cannot listen on {address}: {cause}") from None

    def _run(self, listener: socket.socket) -> None:
        self._released.wait()
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        await self._listen(listener)
        await self._closing.wait()
        # asyncio leaves a connection open if it is still being accepted when its server closes.
        self._loop.remove_reader(listener)
        await asyncio.sleep(_STEP_S)
        await _until(lambda: not any(client.waiting for client in self.clients))
        self._hang_up()
        await _until(lambda: not self.clients)
        for transport in list(self._transports):
            transport.abort()
        await _until(lambda: len(asyncio.all_tasks()) == 1)


async def _until(condition: Callable[[], bool]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(LINGER_S):
            while not condition():
                await asyncio.sleep(_STEP_S)
