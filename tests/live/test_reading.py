import numpy as np
import pytest
from tests.live.test_live import SeesNobody

from gazeline.errors import GazelineError
from gazeline.live.reading import read_ahead
from gazeline.sources.frame import Frame


def frames(count, shape, failure=None):
    for index in range(count):
        yield Frame.from_image(np.zeros(shape, np.uint8), index / 30, index=index)
    if failure:
        raise failure


@pytest.mark.parametrize("aside", [False, True])
@pytest.mark.parametrize("shape", [(48, 64), (1080, 1920)])
@pytest.mark.parametrize("count", [0, 1, 8, 11])
def test_every_frame_comes_once_and_before_the_error_that_ends_the_file(count, shape, aside):
    assert [frame.index for frame, _ in read_ahead(frames(count, shape), SeesNobody(), aside, True)] == list(
        range(count)
    )
    came = []
    with pytest.raises(GazelineError, match="too large"):
        for frame, _ in read_ahead(frames(count, shape, GazelineError("too large")), SeesNobody(), aside, True):
            came.append(frame.index)
    assert came == list(range(count))


@pytest.mark.parametrize(("profile", "colours"), [(None, 0), (object(), 3)])
def test_pictures_that_nobody_wants_are_let_go_unless_a_profile_watches_the_camera(profile, colours):
    tracker = SeesNobody()
    tracker.profile = profile
    [(frame, _)] = read_ahead(frames(1, (48, 64)), tracker, aside=False, pictures=False)
    assert frame.image.shape == (48, 64, colours)
