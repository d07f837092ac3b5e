"""From the SDK's frame sets to Frames: depth aligned to colour, in millimetres, with the device's own lens."""

import cv2
import numpy as np
import pyrealsense2 as rs

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.sources.frame import Frame
from gazeline.sources.lens import Lens, turned
from gazeline.sources.source import SourceSettings, rotate

_STALE_DEPTH_MS = 200
_LENS_MODELS = (
    rs.distortion.none,
    rs.distortion.brown_conrady,
    rs.distortion.modified_brown_conrady,
    rs.distortion.inverse_brown_conrady,
)
"""The SDK projects all of these as OpenCV does, whatever their names, to a fraction of a pixel. Others are fisheyes."""
_TO_BGR = {
    rs.format.rgb8: cv2.COLOR_RGB2BGR,
    rs.format.rgba8: cv2.COLOR_RGBA2BGR,
    rs.format.bgra8: cv2.COLOR_BGRA2BGR,
    rs.format.yuyv: cv2.COLOR_YUV2BGR_YUY2,
    rs.format.uyvy: cv2.COLOR_YUV2BGR_UYVY,
}


class FrameMaker:
    """One serves one run of a pipeline."""

    def __init__(self, name: str, profile: rs.pipeline_profile, settings: SourceSettings) -> None:
        colour = profile.get_stream(rs.stream.color).as_video_stream_profile()
        self._format = colour.format()
        if self._format != rs.format.bgr8 and self._format not in _TO_BGR:
            raise GazelineError(f"{name}: colour in the format {self._format.name} cannot be read; record it as RGB8")
        if (model := colour.get_intrinsics().model) not in _LENS_MODELS and not settings.camera_file:
            raise GazelineError(f"{name}: its lens model, {model.name}, is not supported; give a camera file")
        self._rotation_deg = settings.rotation_deg
        self._camera = camera_of(colour.get_intrinsics(), settings.rotation_deg)
        self._lens = Lens(settings.camera_file) if settings.camera_file else None
        self._align = rs.align(rs.stream.color)
        self._last_number: int | None = None

    def is_new(self, frames: rs.composite_frame) -> bool:
        """When depth arrives alone, the pipeline hands it over with the last colour picture again."""
        last_number, self._last_number = self._last_number, frames.get_color_frame().get_frame_number()
        return self._last_number != last_number

    def make(self, frames: rs.composite_frame, index: int, time_s: float) -> Frame:
        """The arrays are copies, since the SDK's frames go back to a small pool."""
        image = rotate(self._image(frames.get_color_frame()), self._rotation_deg)
        depth_mm = rotate(self._depth_mm(frames), self._rotation_deg) if frames.get_depth_frame() else None
        return Frame(
            index, time_s, image, self._lens.camera_for(image.shape[1::-1]) if self._lens else self._camera, depth_mm
        )

    def _image(self, colour: rs.video_frame) -> np.ndarray:
        pixels = np.asarray(colour.get_data()).view(np.uint8).reshape(colour.get_height(), colour.get_width(), -1)
        return pixels.copy() if self._format == rs.format.bgr8 else cv2.cvtColor(pixels, _TO_BGR[self._format])

    def _depth_mm(self, frames: rs.composite_frame) -> np.ndarray:
        colour, depth = frames.get_color_frame(), frames.get_depth_frame()
        # When depth stalls, the pipeline repeats the last one, which shows where the face was.
        same_clock = colour.get_frame_timestamp_domain() == depth.get_frame_timestamp_domain()
        if same_clock and abs(colour.get_timestamp() - depth.get_timestamp()) > _STALE_DEPTH_MS:
            return np.zeros((colour.get_height(), colour.get_width()), np.uint16)
        aligned = self._align.process(frames).get_depth_frame()
        units = np.asarray(aligned.get_data())
        # Rounding in the SDK's alignment leaves cracks a pixel wide.
        units = np.where(units > 0, units, cv2.morphologyEx(units, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)))
        return cv2.addWeighted(units, depth.get_units() * 1000, units, 0, 0)


def camera_of(lens: rs.intrinsics, clockwise_deg: int = 0) -> Camera:
    """The Camera of the picture after it is turned."""
    matrix = np.array([[lens.fx, 0, lens.ppx], [0, lens.fy, lens.ppy], [0, 0, 1]])
    distortion = np.zeros(5) if lens.model == rs.distortion.none else np.array(lens.coeffs)
    return turned(Camera(matrix, distortion), (lens.width, lens.height), clockwise_deg)
