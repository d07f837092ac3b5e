"""Which sources a profile is meant for."""

from gazeline.calibration.profile import Profile
from gazeline.errors import GazelineError
from gazeline.sources import Source
from gazeline.ui.demo import DEMO_CLIP


def is_own(profile: Profile, source: Source) -> bool:
    """Its camera, or a recording that was made with both. Any other file may show anybody."""
    if source.live:
        return profile.camera.name in ("", source.name)
    if not (profile.path and source.paths) or is_sitter(source):
        return False
    from gazeline.recording.sidecar import sidecar_beside

    try:
        sidecar = sidecar_beside(source.paths[0])
    except GazelineError, OSError:
        return False
    if not (sidecar and sidecar.profile and sidecar.video and sidecar.video.file == source.paths[0].name):
        return False
    return sidecar.profile.name == profile.name and profile.camera.name in ("", sidecar.source)


def is_sitter(source: Source | None) -> bool:
    return source is not None and source.paths == (DEMO_CLIP,)
