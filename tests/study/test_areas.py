import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.study.simulation import write_study

from gazeline.errors import GazelineError
from gazeline.study.areas import Area
from gazeline.study.folder import Study
from gazeline.study.placement import Placement

HEADER = "stimulus,area,points_px\n"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study(write_study(tmp_path_factory.mktemp("study")))


def read(study, content):
    (study.root / "areas.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return study.areas()


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "wide.png,Tür,10.5 20 30 40\n",
        "Stimulus;Area;Points px\r\nWide.PNG;Tür;10,5 20 30 40\r\n;;\r\n".encode("cp1252"),
        "stimulus\tarea\tpoints_px\r\nwide.png\tTür\t10.5\xa020  30 40\r\n".encode("utf-16"),
        '\ufeffMy areas\n\npoints_px,note,area,stimulus\n"10.5, 20, 30, 40",x, Tür ,wide.png',
        HEADER + 'wide.png,Tür,"10.5,20 30,40"\n',
    ],
)
def test_reads_the_same_however_it_was_saved(study, content):
    assert read(study, content) == [Area("wide.png", "Tür", ((10.5, 20), (30, 40)))]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("cat.png,a,0 0 9 9", "no stimulus 'cat.png'"),
        ("wide.png,a,0 0 9 9 5", "odd number"),
        ("wide.png,a,0 0", "two corners"),
        ("wide.png,a,0 0 nan 9", "two corners"),
        ("wide.png,a,0 0 9 nine", "must be numbers"),
        ('wide.png,a,"1,5 2,5 30,5 40,5"', "decimal marks"),
        ("wide.png,a,0.1 0.1 0.5 0.5", "pixels"),
        ("wide.png,a,900 0 1200 300", "outside wide.png, which is 800×400"),
        ("wide.png,,0 0 9 9", "no name"),
    ],
)
def test_a_fault_is_named_with_its_row(study, row, cause):
    with pytest.raises(GazelineError, match=rf"areas\.csv, row 3: .*{cause}"):
        read(study, f"{HEADER}wide.png,fine,0 0 9 9\n{row}\n")


def test_what_is_saved_is_read_back(study):
    names = "=SUM(A1)", "'+1", 'a, "b"', "007"
    areas = [Area("tall.png", name, ((-5.0, 0.0), (100.25, 3.0), (50.0, 80.0))) for name in names]
    study.save_areas(areas)
    assert study.areas() == areas and ",=" not in (study.root / "areas.csv").read_text()


@given(st.integers(0, 10**6), st.integers(2, 9))
def test_contains_what_opencv_says_it_does(seed, corners):
    rng = np.random.default_rng(seed)
    area, points_px = Area("", "", tuple(map(tuple, rng.uniform(0, 99, (corners, 2))))), rng.uniform(0, 99, (50, 2))
    expected = [cv2.pointPolygonTest(area.outline_px.astype(np.float32), point, False) > 0 for point in points_px]
    assert area.contains(points_px).tolist() == expected


def test_a_point_on_a_shared_border_counts_once():
    halves = Area("", "", ((0, 0), (50, 99))), Area("", "", ((99, 99), (50, 0)))
    assert sum(half.contains(np.array([(50, 50)]))[0] for half in halves) == 1


@given(st.lists(st.integers(1, 5000), min_size=4, max_size=4))
def test_a_stimulus_lies_whole_centred_and_touching_two_edges(sides):
    placement = Placement(tuple(sides[:2]), tuple(sides[2:]))
    low, high = corners = placement.stimulus_to_screen([(0, 0), sides[:2]])
    assert low + high == pytest.approx(sides[2:]) and low.min() == pytest.approx(0, abs=1e-9)
    assert placement.screen_to_stimulus(corners)[1] == pytest.approx(sides[:2])
