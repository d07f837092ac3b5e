import xml.etree.ElementTree as xml
from itertools import pairwise
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.streams.stand_ins import as_psychopy_reads

from gazeline.streams.open_gaze.protocol import Command, CommandReader, NotOpenGaze, attributes, element
from gazeline.streams.server import MAX_MESSAGE_BYTES, plain_text

API_ID = b'<GET ID="API_ID" />\r\n'
labels = st.text(st.sampled_from("<>/&;#\"' =\nAa1ü€😀") | st.characters(), max_size=30).map(plain_text)


def marker(label):
    return Command("SET", "USER_DATA", {"VALUE": label, "DUR": "1"})


@given(st.lists(labels, min_size=1, max_size=4), st.sampled_from(["\r\n", "\n", ""]), st.lists(st.integers(0, 300)))
def test_true_xml_is_read_however_it_is_cut_into_packets(texts, ending, cuts):
    sent = "".join(f'<SET ID="USER_DATA" VALUE={quoteattr(text)} DUR="1"/>{ending}' for text in texts).encode()
    reader, borders = CommandReader(), [0, *sorted(cuts), None]
    assert [each for a, b in pairwise(borders) for each in reader.feed(sent[a:b])] == list(map(marker, texts))


@pytest.mark.parametrize(
    "label",
    ['said "yes"', "a < b & c > d", "one<br />two", '<img src="a.png" alt="b" /> shown', "two\nlines", "x=", "Tür"],
)
def test_text_that_a_client_did_not_escape_arrives_whole(label):
    assert CommandReader().feed(f'<SET ID="USER_DATA" VALUE="{label}" DUR="1" />\r\n'.encode()) == [marker(label)]


def test_a_byte_order_mark_and_windows_text_are_read():
    reader = CommandReader()
    sent = b'\xef\xbb\xbf\r\n<SET ID="USER_DATA" VALUE="T\xfcr" DUR="1" />\r\n'
    assert [each for byte in sent for each in reader.feed(bytes([byte]))] == [marker("Tür")]


@given(
    st.lists(st.sampled_from([b"<SET ", b'ID="', b'"', b"/>", b"\r\n", b"<", b"&#9999999;"]) | st.binary(max_size=9))
)
def test_a_command_is_found_after_any_nonsense(pieces):
    assert CommandReader().feed(API_ID + b"".join(pieces) + b"\r\n" + API_ID)[-1] == Command("GET", "API_ID", {})


@given(st.sampled_from([b"POST / HTTP/1.1\r\n\r\n", b"GET /", b"\x16\x03\x01", b"\x00\x03"]), st.integers(0, 30))
def test_no_command_is_taken_from_a_connection_that_opens_as_a_browser_does(opening, cut):
    reader, sent, commands = CommandReader(), opening + API_ID, []
    with pytest.raises(NotOpenGaze):
        commands += reader.feed(sent[:cut])
        commands += reader.feed(sent[cut:])
    assert not commands


@pytest.mark.parametrize("ending", [b"", b'" />\r\n'])
def test_an_oversized_message_ends_the_connection(ending):
    with pytest.raises(NotOpenGaze):
        CommandReader().feed(b'<SET ID="USER_DATA" VALUE="' + b"x" * MAX_MESSAGE_BYTES + ending)


@given(labels, st.booleans())
def test_what_is_written_is_one_ascii_line_of_true_xml(label, one_word):
    line = element("ACK", attributes({"VALUE": label, "X": 0.25, "V": True}, one_word))
    assert line.isascii()
    assert line.splitlines() == [line.removesuffix("\r\n")]
    assert xml.fromstring(line).attrib == {"VALUE": label, "X": "0.25000", "V": "1"}
    if one_word:
        assert list(as_psychopy_reads(line)) == ["tag", "VALUE", "X", "V"]
