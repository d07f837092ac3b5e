"""Long work: how many processes are worth starting for it, and showing how far it has come."""

import os
import sys
from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    bar = track(items, description, total, console=Console(stderr=True), transient=True)
    return bar if sys.stderr.isatty() else items


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
