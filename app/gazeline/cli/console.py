"""Messages, progress and Ctrl-C. All that is said goes to standard error, which leaves standard output to results."""

import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager

NO_CAMERA_FILE = "With no --camera file, a typical webcam's field of view is assumed: distances are estimates."


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress[Item](
    items: Iterable[Item], description: str, total: int | None = None, shown: bool = True
) -> Generator[Item]:
    """The items, counted on a progress bar."""
    with progress_bar(description, total, counted=True, shown=shown) as show:
        for done, item in enumerate(items, 1):
            yield item
            show(done)


@contextmanager
def progress_bar(
    description: str, total: float | None = 1, counted: bool = False, shown: bool = True
) -> Iterator[Callable[[float], object]]:
    """Gives a function to call with how much is done. There is a bar only if standard error is a terminal."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn() if counted else bars.TaskProgressColumn(),
        bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def deferred_signals(interrupt: Callable[[], object] = lambda: None) -> Iterator[list[int]]:
    """Note Ctrl-C or a request to end instead of obeying it, so that files are finished. A second one is obeyed."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, before[number])
        interrupt()

    before = {int(number): signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
