"""`gazeline import`"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.console import progress, say
from gazeline.errors import GazelineError
from gazeline.labelled.importers import KINDS


def import_(
    kind: Annotated[str, Argument(metavar="KIND", help=", ".join(KINDS))],
    source: Annotated[Path, Argument(metavar="FROM", help="The unpacked download. It is never changed.")],
    folder: Annotated[Path, Argument(metavar="TO", help="The labelled folder to write, or to carry on with.")],
    only: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Only subjects or sessions named so, as in p00 or '*_CS_*'. May be repeated."),
    ] = None,
    every: Annotated[int, Option(metavar="N", min=1, help="Only one frame in N.")] = 1,
) -> None:
    """Turn a public data set into a labelled folder. Run it again to resume."""
    from gazeline.labelled.importers.run import SKIPPED_FILE, import_data_set

    tally = import_data_set(kind.lower(), source, folder, only or (), every, _part_progress)
    earlier = f", {tally.already_there} there already" if tally.already_there else ""
    say(f"{tally.written} rows imported into {folder}{earlier}, {len(tally.skipped)} skipped")
    for reason, count in Counter(each.reason for each in tally.skipped).most_common():
        first = next(each for each in tally.skipped if each.reason == reason)
        say(f"{count:8}  {reason}: {first.detail or first.name}{', ...' if count > 1 else ''}")
    if not tally.written and not tally.already_there:
        raise GazelineError(f"{source}: nothing could be imported")
    if tally.skipped:
        say(f"All that was skipped is named in {folder / SKIPPED_FILE}")


def _part_progress[Item](items: Iterator[Item], description: str, total: int) -> Iterator[Item]:
    """A bar while a part is imported, and a line after it, which a log keeps."""
    yield from progress(items, description, total)
    say(f"{description} done")
