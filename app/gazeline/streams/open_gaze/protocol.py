"""The wire: one empty XML element a line, such as `<SET ID="ENABLE_SEND_DATA" STATE="1" />`.

Real clients neither write nor read true XML, so this takes what they send, and sends only what they can all take.
"""

import re
import sys
from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import dataclass

from gazeline.streams.server import MAX_MESSAGE_BYTES

Fields = Mapping[str, str | int | float]

_START = re.compile(rb"<(GET|SET)\s")
_LINE_START = re.compile(rb"\n[ \t]*(?=<(?:GET|SET)\s)")
# Clients put users' text between the quotes as it is, with any quotes, brackets and line breaks that it has.
_END = re.compile(rb"""["']\s{0,20}/>(?=[ \t]{0,20}(?:[\r\n\0]|<(?:GET|SET)\s|\Z))""")
_LONGEST_END = 50
_ATTRIBUTE = re.compile(r"""\s*+(\w++)\s*+=\s*+(["'])(.*?)\2(?=\s*+(?:[A-Z_0-9]++\s*+=\s*+["']|\Z))""", re.DOTALL)
_REFERENCE = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));")
_NAMED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_ESCAPES = {ord(character): f"&{name};" for name, character in _NAMED.items() if name != "apos"}
_ONE_WORD_ESCAPES = _ESCAPES | {ord(character): f"&#{ord(character)};" for character in " ="}


class NotOpenGaze(Exception):
    """The connection is to be closed."""


@dataclass(frozen=True)
class Command:
    verb: str
    id: str
    values: Mapping[str, str]


class CommandReader:
    """Finds commands in one connection's bytes, however they are cut up, and skips what lies between."""

    def __init__(self) -> None:
        self._unread = b""
        self._opened = False

    def feed(self, data: bytes) -> list[Command]:
        searched = max(len(self._unread) - _LONGEST_END, 0)
        self._unread += data
        # A web page can send a command here inside an HTTP request, but cannot choose the connection's first byte.
        if not self._opened and not BOM_UTF8.startswith(self._unread):
            self._unread, searched = self._unread.removeprefix(BOM_UTF8).lstrip(), 0
            first = self._unread[:1]
            if first not in (b"", b"<"):
                raise NotOpenGaze
            self._opened = bool(first)
        commands, at = [], 0
        for end in _END.finditer(self._unread, searched):
            # A command that was cut short must not swallow the next.
            message = _LINE_START.split(self._unread[at : end.start() + 1])[-1]
            at = end.end()
            if len(message) > MAX_MESSAGE_BYTES:
                raise NotOpenGaze
            if command := _parse(message):
                commands.append(command)
        self._unread = self._unread[at:]
        if len(self._unread) > MAX_MESSAGE_BYTES:
            raise NotOpenGaze
        return commands


def _parse(message: bytes) -> Command | None:
    if not (start := _START.search(message)):
        return None
    try:
        text = message[start.end() :].decode()
    except UnicodeDecodeError:
        text = message[start.end() :].decode("cp1252", "replace")  # As MATLAB and older programs write on Windows.
    values: dict[str, str] = {}
    at = 0
    while attribute := _ATTRIBUTE.match(text, at):
        values.setdefault(attribute[1], _REFERENCE.sub(_character, attribute[3]))
        at = attribute.end()
    name = values.pop("ID", "")
    return Command(start[1].decode(), name, values) if re.fullmatch(r"\w{1,64}", name, re.ASCII) else None


def _character(reference: re.Match[str]) -> str:
    name, decimal, hexadecimal = reference.groups()
    if name:
        return _NAMED[name]
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if code <= sys.maxunicode else reference[0]


def attributes(fields: Fields, one_word: bool = False) -> str:
    """In ASCII, since clients decode each packet alone. With `one_word`, no value holds a space or `=`."""
    escapes = _ONE_WORD_ESCAPES if one_word else _ESCAPES
    return "".join(f' {name}="{_text(value, escapes)}"' for name, value in fields.items())


def _text(value: str | int | float, escapes: dict[int, str]) -> str:
    if isinstance(value, str):
        return value.translate(escapes).encode("ascii", "xmlcharrefreplace").decode()
    return f"{value:.5f}" if isinstance(value, float) else str(int(value))


def element(tag: str, written_attributes: str) -> str:
    return f"<{tag}{written_attributes} />\r\n"
