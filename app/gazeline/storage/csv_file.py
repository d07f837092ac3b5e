"""Writing CSV: a whole table at once, or a file as it grows."""

import csv
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from gazeline.errors import GazelineError
from gazeline.storage.tables import as_text_cell

Columns = dict[str, list]
"""A table of results by column, as pandas and polars take it. What is unknown is None."""


def csv_text(rows: Iterable[Sequence[object]], separator: str = ",") -> str:
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def csv_bytes(table: Columns) -> bytes:
    """For a spreadsheet: seconds to the microsecond, pixels to a tenth, and text that is never run as a formula."""
    columns = [[_cell(value, name) for value in values] for name, values in table.items()]
    return csv_text([list(table), *zip(*columns, strict=True)]).encode(errors="replace")


def _cell(value: object, name: str) -> object:
    if isinstance(value, float):
        return format(value, ".1f" if name.endswith("_px") else ".6f")
    return as_text_cell(value) if isinstance(value, str) else value


class CsvFile:
    """With no path it writes to standard output.

    Rows go to the system at once, so that a reader of a pipe is never behind and a kill loses nothing.
    A full disk leaves whole rows.
    """

    def __init__(self, path: Path | None, header: Sequence[str], *, overwrite: bool = True) -> None:
        self.path = path
        self._file = io.FileIO(path, "w" if overwrite else "x") if path else None
        self._whole_bytes = 0
        try:
            self.write_rows([header])
        except GazelineError:
            self.close()
            raise

    def write_rows(self, rows: Iterable[Sequence[str]]) -> None:
        if self._file is None:
            print(csv_text(rows), end="", flush=True)
            return
        content, written = csv_text(rows).encode(errors="replace"), 0
        try:
            while written < len(content):
                written += self._file.write(content[written:])
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._whole_bytes)
                self._file.seek(self._whole_bytes)
            raise GazelineError(f"cannot write {self.path}: {error.strerror}") from error
        self._whole_bytes += written

    def close(self) -> None:
        if self._file:
            self._file.close()
