"""Real RealSense recordings, written by the SDK itself from a device made in software."""

import time

import numpy as np
import pyrealsense2 as rs

RATE_HZ = 30
FOCAL_PX = 150.0


def lens(width, height, focal_px=FOCAL_PX):
    made = rs.intrinsics()
    made.width, made.height, made.fx, made.fy = width, height, focal_px, focal_px
    made.ppx, made.ppy, made.model = (width - 1) / 2, (height - 1) / 2, rs.distortion.brown_conrady
    return made


def add_stream(sensor, kind, layout, picture, focal_px):
    stream = rs.video_stream()
    stream.height, stream.width = picture.shape[:2]
    stream.type, stream.fmt, stream.uid, stream.fps = kind, layout, int(kind), RATE_HZ
    stream.bpp, stream.intrinsics = picture[0, 0].nbytes, lens(stream.width, stream.height, focal_px)
    return sensor.add_video_stream(stream)


def write_recording(path, colours=(), depths=(), focal_px=FOCAL_PX, unit_mm=1.0, baseline_mm=0.0):
    """Colours are RGB. A picture that is None was dropped by its sensor."""
    device, streams = rs.software_device(), []
    if colours:
        sensor = device.add_sensor("RGB Camera")
        streams.append((sensor, add_stream(sensor, rs.stream.color, rs.format.rgb8, colours[0], focal_px), colours))
    if depths:
        sensor = device.add_sensor("Stereo Module")
        sensor.add_read_only_option(rs.option.depth_units, unit_mm / 1000)
        first = next(depth for depth in depths if depth is not None)
        streams.append((sensor, add_stream(sensor, rs.stream.depth, rs.format.z16, first, focal_px), depths))
    if colours and depths:
        shift = rs.extrinsics()
        shift.rotation, shift.translation = np.eye(3).ravel().tolist(), [baseline_mm / 1000, 0, 0]
        streams[1][1].register_extrinsics_to(streams[0][1], shift)
    recorder = rs.recorder(str(path), device)
    for sensor, profile, _ in streams:
        sensor.open(profile)
        sensor.start(lambda _: None)
    for number in range(len(colours or depths)):
        for sensor, profile, pictures in streams:
            if pictures[number] is not None:
                sensor.set_metadata(rs.frame_metadata_value.actual_fps, RATE_HZ * 1000)
                sensor.on_video_frame(_frame(profile, pictures[number], number, unit_mm))
        time.sleep(1 / RATE_HZ)
    for sensor, _, _ in streams:
        sensor.stop()
        sensor.close()
    del recorder  # closes the file
    return path


def _frame(profile, picture, number, unit_mm):
    frame = rs.software_video_frame()
    frame.pixels, frame.bpp, frame.stride = np.ascontiguousarray(picture), picture[0, 0].nbytes, picture[0].nbytes
    frame.profile, frame.depth_units = profile.as_video_stream_profile(), unit_mm / 1000
    frame.frame_number, frame.timestamp = number + 1, 5000 + number * 1000 / RATE_HZ
    frame.domain = rs.timestamp_domain.hardware_clock
    return frame
