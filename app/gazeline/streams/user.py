"""For a stream that carries one person."""

from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gazeline.tracker import Tracked


def without_onlookers(tracked: Tracked) -> Tracked:
    """While the user is out of view, the first face is someone else's, and must not pass for theirs."""
    return replace(
        tracked, faces=tuple(face for face in tracked.faces if tracked.user_id in (None, face.sample.face_id))
    )
