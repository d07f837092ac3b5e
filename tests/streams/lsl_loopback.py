"""Keeps Lab Streaming Layer on 127.0.0.1, and apart from any other streams on this computer."""

import os
from uuid import uuid4

import pytest

CONFIG = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {{127.0.0.1}}
[lab]
KnownPeers = {{127.0.0.1}}
SessionID = {session}
[log]
level = -2
"""


@pytest.fixture(scope="session")
def lsl_loopback(tmp_path_factory):
    """The pylsl module. liblsl reads its settings once a process, so they stay in force, for child processes too."""
    path = tmp_path_factory.getbasetemp() / "lsl_api.cfg"
    if not path.exists():
        path.write_text(CONFIG.format(session=uuid4().hex))
    os.environ["LSLAPICFG"] = str(path)
    return pytest.importorskip("pylsl")
