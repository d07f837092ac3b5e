"""Where a stream listens or sends."""

import re
from dataclasses import dataclass
from typing import Self

from gazeline.errors import GazelineError

THIS_COMPUTER = "127.0.0.1"

_ADDRESS = re.compile(r"(?:(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]*)):)?(?P<port>[0-9]{1,5})", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    port: int
    """For a server, 0 is any free port."""
    host: str = THIS_COMPUTER

    @classmethod
    def parse(cls, text: str) -> Self:
        """PORT or HOST:PORT, as a user types it."""
        found = _ADDRESS.fullmatch(text.strip())
        if not found or not 0 < int(found["port"]) < 2**16:
            raise GazelineError(f"{text!r} is not a port from 1 to 65535, or HOST:PORT")
        return cls(int(found["port"]), found["ipv6"] or found["name"] or THIS_COMPUTER)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
