"""A CSV that is written as it grows."""

import csv
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from gazeline.errors import GazelineError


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
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        if self._file is None:
            print(text.getvalue(), end="", flush=True)
            return
        content, written = text.getvalue().encode(errors="replace"), 0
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
