"""The one reader of CSV files, as programs write them and as spreadsheets save them."""

import csv
import io
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Self, TextIO

import numpy as np

from gazeline.errors import GazelineError
from gazeline.storage.text import read_text

_SEPARATORS = ",;\t|"
_LINES_SEARCHED_FOR_HEADER = 30
_ROWS_A_BLOCK = 256
_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0", "": "nan", "na": "nan", "n/a": "nan", "#n/a": "nan"}
_FORMULA = re.compile(r"'*[-=+@]")
_MAY_BE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns by lower-case name. A column that the file lacks is absent; an empty number is NaN."""

    path: Path
    header_line: int
    lines: np.ndarray
    """Where each row is in the file, from 1, as a spreadsheet numbers it."""
    text: dict[str, list[str]]
    numbers: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> Self:
        text = {name: column[rows] for name, column in self.text.items()}
        numbers = {name: column[rows] for name, column in self.numbers.items()}
        return replace(self, lines=self.lines[rows], text=text, numbers=numbers)

    def column(self, name: str) -> np.ndarray:
        """A column of numbers, all NaN if the file lacks it."""
        return self.together([name])[:, 0]

    def error(self, index: int, cause: str) -> GazelineError:
        """An error that names the file and the row."""
        return GazelineError(f"{self.path}, row {self.lines[index]}: {cause}")

    def refuse(self, invalid: np.ndarray, cause: str) -> None:
        """Raise for the first row that is marked as invalid, if any is."""
        if count := int(invalid.sum()):
            raise self.error(int(invalid.argmax()), cause + (f" ({count} rows in all)" if count > 1 else ""))

    def require(self, names: Collection[str]) -> None:
        if missing := [name for name in names if name not in self.text and name not in self.numbers]:
            raise GazelineError(f"{self.path}, row {self.header_line}: the header has no column {', '.join(missing)}")

    def together(self, names: Sequence[str]) -> np.ndarray:
        """(rows, names) for numbers that come all together or not at all, in the header and in each row."""
        if not any(name in self.numbers for name in names):
            return np.broadcast_to(np.nan, (len(self), len(names)))
        self.require(names)
        values = np.column_stack([self.numbers[name] for name in names])
        empty = np.isnan(values)
        if (partial := empty.any(1) & ~empty.all(1)).any():
            self.refuse(partial, f"{names[empty[partial.argmax()].argmax()]} is empty")
        return values


def as_text_cell(text: str) -> str:
    """Text in a form that a spreadsheet will not run as a formula, and that `read_table` reads back unchanged."""
    return "'" + text if _FORMULA.match(text) else text


def read_table(
    path: Path,
    *,
    text: Collection[str] = (),
    numbers: Collection[str] = (),
    required: Collection[str] = (),
    other_numbers: bool = False,
) -> Table:
    """Read the named columns. With `other_numbers`, also read every further column that holds only numbers."""
    with io.TextIOWrapper(io.BytesIO(read_text(path).encode(errors="replace")), "utf-8", newline="") as file:
        header_line, separator, names, rest = _find_header(path, file, {*text, *numbers})
        strings: dict[str, list[str]] = {name: [] for name in names if name in text}
        blocks = {name: [np.empty(0)] for name in names if name in numbers or (other_numbers and name)}
        blocks = {name: block for name, block in blocks.items() if name not in text}
        line_blocks = [np.empty(0, int)]
        parser = _NumberParser(path, separator)
        for lines, rows in _read_blocks(path, rest, separator, header_line, len(names)):
            line_blocks.append(np.array(lines))
            for name, cells in zip(names, zip(*rows, strict=True), strict=True):
                if name in strings:
                    strings[name] += _clean_text(cells)
                elif name in blocks:
                    try:
                        blocks[name].append(parser.parse(name, cells, lines, strict=name in numbers))
                    except GazelineError:
                        if name in numbers:
                            raise
                        del blocks[name]
    parser.check_decimal_marks()
    columns = {name: np.concatenate(blocks.pop(name)) for name in list(blocks)}
    table = Table(path, header_line, np.concatenate(line_blocks), strings, columns)
    table.require(required)
    return table


def _find_header(path: Path, file: TextIO, known: set[str]) -> tuple[int, str, list[str], Iterator[str]]:
    """The header is the early line that, split at some separator, names the most known columns."""
    head = list(islice(file, _LINES_SEARCHED_FOR_HEADER))
    candidates = [
        (number, separator, _column_names(line, separator))
        for number, line in enumerate(head, 1)
        for separator in _SEPARATORS
    ]
    best = max(candidates, key=lambda candidate: len(known.intersection(candidate[2])), default=None)
    if best is None:
        raise GazelineError(f"{path}: the file is empty")
    number, separator, names = best
    if known.isdisjoint(names):
        some = ", ".join(sorted(known)[:3])
        raise GazelineError(f"{path}: no header with columns such as {some}; the file must be saved as CSV in UTF-8")
    if twice := [name for name in sorted(known) if names.count(name) > 1]:
        raise GazelineError(f"{path}, row {number}: the header has column {twice[0]} twice")
    names = [name if names.count(name) == 1 else "" for name in names]
    return number, separator, names, chain(head[number:], file)


def _column_names(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _read_blocks(
    path: Path, rest: Iterator[str], separator: str, header_line: int, width: int
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Rows that are not blank, all as wide as the header, a block at a time so that memory holds few strings."""
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    lines: list[int] = []
    rows: list[list[str]] = []
    line = header_line
    try:
        for line, row in enumerate(reader, header_line + 1):
            if not (row and row[0].strip()) and not any(map(str.strip, row)):
                continue
            if len(row) != width:
                if any(map(str.strip, row[width:])):
                    raise GazelineError(f"{path}, row {line}: {len(row)} cells under a header of {width}")
                row = (row + [""] * width)[:width]
            lines.append(line)
            rows.append(row)
            if len(rows) == _ROWS_A_BLOCK:
                yield lines, rows
                lines, rows = [], []
    except csv.Error as error:
        raise GazelineError(f"{path}, row {line + 1}: broken quoting ({error})") from None
    if rows:
        yield lines, rows


def _clean_text(cells: Sequence[str]) -> list[str]:
    stripped = map(str.strip, cells)
    return [sys.intern(cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell) for cell in stripped]


class _NumberParser:
    """Takes a point or a comma as the decimal mark, and refuses a file in which either may mark thousands."""

    def __init__(self, path: Path, separator: str) -> None:
        self._path = path
        self._examples: dict[str, str] = {}
        self._surely_decimal = set() if separator == ";" else {"."}

    def parse(self, name: str, cells: Sequence[str], lines: Sequence[int], strict: bool) -> np.ndarray:
        try:
            values = np.array([cell or "nan" for cell in cells], float)
        except ValueError:
            values = np.array([self._parse_cell(name, cell, line) for cell, line in zip(cells, lines, strict=True)])
        if np.isinf(values).any():
            raise GazelineError(f"{self._path}, row {lines[int(np.isinf(values).argmax())]}: {name} is infinite")
        if strict:
            self._note_decimal_marks(name, cells, lines)
        return values

    def check_decimal_marks(self) -> None:
        if len(self._examples) > 1:
            both = " but ".join(self._examples.values())
            raise GazelineError(f"{self._path}: {both}; use one decimal mark and no thousands separator")
        for mark, example in self._examples.items():
            if mark not in self._surely_decimal:
                raise GazelineError(f"{self._path}: {example}, which may mean thousands; save it without separators")

    def _parse_cell(self, name: str, cell: str, line: int) -> float:
        try:
            return float(_WORDS.get(cell.strip().lower()) or cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            raise GazelineError(f"{self._path}, row {line}: {name} is {cell[:40]!r}, not a plain number") from None

    def _note_decimal_marks(self, name: str, cells: Sequence[str], lines: Sequence[int]) -> None:
        joined = "".join(cells)
        for mark in ".,":
            if mark in joined and not (mark in self._examples and mark in self._surely_decimal):
                marked = [(cell, line) for cell, line in zip(cells, lines, strict=True) if mark in cell]
                self._examples.setdefault(mark, f"row {marked[0][1]} has {name} {marked[0][0].strip()}")
                if not all(_MAY_BE_THOUSANDS.fullmatch(cell) for cell, _ in marked):
                    self._surely_decimal.add(mark)
