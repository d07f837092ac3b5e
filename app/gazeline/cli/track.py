"""`gazeline track`."""

from typing import Annotated

from typer import Argument, Option

from gazeline.cli import options
from gazeline.cli.links import Links
from gazeline.cli.loading import loading
from gazeline.cli.tracking.inputs import expanded, is_many, videos_in
from gazeline.cli.tracking.outputs import Outputs
from gazeline.errors import GazelineError

_SOURCES_HELP = f"{options.SOURCE_HELP} Or many videos, or folders of them."


@options.grouped
def track(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help=_SOURCES_HELP)],
    jobs: Annotated[int | None, Option(min=1, max=256, help="Videos to track at once; else one for each core.")] = None,
    *,
    outputs: Outputs,
    tracking: options.Tracking,
    camera: options.Camera,
    links: Links,
) -> None:
    """Track a source, or many videos, with no window, and write the gaze CSV."""
    sources = expanded(sources)
    if not is_many(sources, outputs):
        with loading():
            from gazeline.cli.tracking.single import track_one

        track_one(sources[0], outputs, tracking, camera, links)
    elif outputs.lsl or links != Links():
        raise GazelineError("streams and the pointer take one source, not many videos")
    else:
        from gazeline.cli.tracking.many import track_many

        track_many(videos_in(sources), outputs, tracking, camera, jobs)
