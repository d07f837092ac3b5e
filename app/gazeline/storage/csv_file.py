"""Writing CSV: a whole table at once, or a file as it grows."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from gazeline.errors import GazelineError, naming
from gazeline.storage.locks import GrowingFile
from gazeline.storage.tables import as_text_cell

Rows = Iterable[Mapping[str, object]]
"""A table of results, as pandas and polars take it. What is unknown is None."""


def csv_text(rows: Iterable[Sequence[object]], separator: str = ",") -> str:
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def csv_bytes(header: Sequence[str], rows: Rows) -> bytes:
    """For a spreadsheet: pixels to a tenth, other numbers to six decimals, and text that is never run as a formula."""
    forms = [(name, ".1f" if name.endswith("_px") else ".6f") for name in header]
    cells = ([_cell(row[name], form) for name, form in forms] for row in rows)
    return csv_text(chain([header], cells)).encode(errors="replace")


def _cell(value: object, form: str) -> object:
    if isinstance(value, float):
        return format(value, form)
    return as_text_cell(value) if isinstance(value, str) else value


class CsvFile:
    """With no path it writes to standard output.

    Rows go to the system at once, so that a reader of a pipe is never behind and a kill loses nothing.
    A full disk leaves whole rows.
    """

    def __init__(self, path: Path | None, header: Sequence[str], *, overwrite: bool = True) -> None:
        self.path = path
        self._file = GrowingFile(path, overwrite) if path else None
        try:
            self.write_rows([header])
        except GazelineError:
            self.close()
            raise

    def write_rows(self, rows: Iterable[Sequence[str]]) -> None:
        if self._file:
            self._file.write(csv_text(rows).encode(errors="replace"))
        else:
            print(csv_text(rows), end="", flush=True)

    def sync(self) -> None:
        """Wait until the rows are on the disk itself."""
        if self._file and self._file.path.is_file():
            with naming(self._file.path):
                os.fsync(self._file.fileno())

    def close(self) -> None:
        if self._file:
            self._file.close()
