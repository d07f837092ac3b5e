"""`gazeline render`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from gazeline.cli.console import progress, say
from gazeline.cli.extras import require_train_extra
from gazeline.storage.outputs import check_output


def render(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The labelled folder to make or add to.")],
    count: Annotated[int, typer.Option(min=1, max=10_000_000, help="How many frames the folder should hold.")],
    assets: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Head model, photographs and lighting; downloaded if not given.")
    ] = None,
    sequences: Annotated[bool, typer.Option("--sequences", help="Moving sitters, with time and depth.")] = False,
    eyes: Annotated[bool, typer.Option("--eyes", help="The eyes alone: much quicker, and all training needs.")] = False,
    depth: Annotated[bool, typer.Option("--depth", help="Depth for stills too.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other people.")] = 0,
    processes: Annotated[int | None, typer.Option(min=1, help="One a core unless given.")] = None,
) -> None:
    """Render faces with exact gaze labels, as a labelled folder."""
    require_train_extra("rendering", "moderngl", "threadpoolctl")
    _check_writable(out)
    with _stopping_quietly():
        from gazeline_training.synthesis.folder import Job, check_folder, render_folder

        job = Job(eyes, sequences, depth, seed)
        check_folder(out, job)
        with closing(render_folder(out, count, _pack(assets), job, processes)) as steps:
            there = next(steps)
            for _ in progress((None for added in steps for _ in range(added)), "Rendering", count - there):
                pass
    say(f"{count - there} frames rendered into {out}" + (f", {there} there already" if there else ""))


def _check_writable(out: Path) -> None:
    """Refuse, before a long download and without making it, a folder that cannot be written."""
    path = (out / "labels.csv").absolute()
    while not path.parent.exists():
        path = path.parent
    if not path.exists():
        check_output(path)


def _pack(assets: Path | None) -> Path:
    from gazeline_training.synthesis.assets import pack_assets

    if assets is None or assets.is_dir():
        require_train_extra("rendering", "OpenEXR", "pooch")
    if assets is None:
        from gazeline_training.synthesis.download import download_assets

        assets = download_assets()
    return pack_assets(assets)


@contextmanager
def _stopping_quietly() -> Iterator[None]:
    """On Ctrl-C or a request to end, leave at once and leave no process behind."""
    from multiprocessing import active_children

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        for worker in active_children():  # their queued work could take a minute, and none of it has a row yet
            worker.kill()
        say("Stopped. The same command carries on from here.")
        sys.exit(128 + number)

    with ExitStack() as stack:
        for number in signal.SIGINT, signal.SIGTERM:
            stack.callback(signal.signal, number, signal.signal(number, stop))
        yield
