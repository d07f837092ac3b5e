import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeline.errors import GazelineError
from gazeline.streams.address import Address


@pytest.mark.parametrize("text", ["4242", " 4242 ", ":4242"])
def test_a_port_alone_is_on_this_computer(text):
    assert Address.parse(text) == Address(4242, "127.0.0.1")


@given(st.integers(1, 65535), st.sampled_from(["127.0.0.1", "0.0.0.0", "::1", "lab-pc.local"]))
def test_an_address_reads_back_as_it_is_written(port, host):
    assert Address.parse(str(Address(port, host))) == Address(port, host)


@pytest.mark.parametrize("text", ["", "0", "65536", "-1", "42.5", "localhost", "ws://localhost:80", "::1:80", "４２"])
def test_anything_else_is_refused(text):
    with pytest.raises(GazelineError, match="not a port"):
        Address.parse(text)
