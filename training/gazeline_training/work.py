"""Long work: the processes that share it, and showing how far it has come."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor

from rich.console import Console
from rich.progress import track


def progress[Item](items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    bar = track(items, description, total, console=Console(stderr=True), transient=True)
    return bar if sys.stderr.isatty() else items


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def worker_pool(processes: int, prepare: Callable[[], object]) -> ProcessPoolExecutor:
    """A forked process would inherit any OpenGL context and threads of this one, so they are spawned."""
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker, (prepare,))


def _start_worker(prepare: Callable[[], object]) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare()


def _end_with_parent() -> None:
    """After a kill, a worker would write on into a folder that is no longer locked, and then wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
