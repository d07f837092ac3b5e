import numpy as np
import pytest

from gazeline_training.synthesis.sensor import WebcamQuality, stereo_depth, webcam_faults

FOCAL_PX, BASELINE_MM = 430, 50


def measure(depth_mm):
    return stereo_depth(np.float32(depth_mm), FOCAL_PX, np.random.default_rng(0))


def test_depth_is_unbiased_and_its_noise_grows_with_the_square_of_the_distance():
    near, far = (measure(np.full((240, 320), distance_mm)) for distance_mm in (600, 1200))
    near, far = near[near > 0], far[far > 0]
    assert (near.mean(), far.mean()) == pytest.approx((600, 1200), rel=0.002)
    assert far.std() / near.std() == pytest.approx(4, rel=0.1)
    assert 0.5 < near.std() < 0.02 * 600


def test_a_plain_wall_has_a_few_holes():
    measured = measure(np.full((240, 320), 600))
    assert measured.dtype == np.uint16 and 0 < (measured == 0).mean() < 0.05


def test_a_near_thing_casts_a_shadow_to_its_left_as_wide_as_the_step_in_disparity():
    depth_mm = np.full((240, 320), 1500)
    depth_mm[:, 120:200] = 500
    (shadow,) = np.nonzero((measure(depth_mm) == 0).all(0))
    assert shadow.max() == 119
    assert len(shadow) == pytest.approx(FOCAL_PX * BASELINE_MM * (1 / 500 - 1 / 1500), abs=1)


def test_a_webcam_softens_an_edge_where_it_is_and_adds_the_stated_noise():
    image = np.full((120, 160, 3), 126, np.uint8)
    image[:, 80:] = 26
    webcam = WebcamQuality(blur_px=1.5, noise=5, sharpening=0, jpeg_quality=100)
    seen = webcam_faults(image, np.random.default_rng(0), webcam)[..., 1]
    assert seen[:, :60].std() == pytest.approx(5, rel=0.1) and seen[:, 100:].std() < 4.5
    # Half a pixel is a third of this blur's deviation, beyond which lies 37% of a normal distribution.
    assert seen[:, 79:81].mean(0) == pytest.approx([26 + 63, 26 + 37], abs=2)
