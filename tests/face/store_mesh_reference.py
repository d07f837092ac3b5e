"""Stores what MediaPipe itself makes of a rendered face, for test_mesh.py. Run it beside mediapipe 0.10.21."""

from pathlib import Path

import cv2
import numpy as np
from google.protobuf import text_format
from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
from mediapipe.framework.formats.rect_pb2 import NormalizedRect
from mediapipe.python.solution_base import SolutionBase
from mediapipe.python.solutions import face_mesh  # noqa: F401  (registers the calculators' options)

GRAPH = """
input_stream: "image" input_stream: "roi" output_stream: "points" input_side_packet: "attention"
node {
  calculator: "FaceLandmarkCpu" input_stream: "IMAGE:image" input_stream: "ROI:roi"
  input_side_packet: "WITH_ATTENTION:attention" output_stream: "LANDMARKS:points"
}
"""

here = Path(__file__).parent
frame = cv2.VideoCapture(str(here.parent / "glances.mp4")).read()[1]
tilted = cv2.warpAffine(frame, cv2.getRotationMatrix2D((320, 240), 8, 1), (640, 480))
picture = cv2.resize(tilted[70:410, 150:490], (192, 192), interpolation=cv2.INTER_AREA)
mesh = SolutionBase(graph_config=text_format.Parse(GRAPH, CalculatorGraphConfig()), side_inputs={"attention": True})
whole = NormalizedRect(x_center=0.5, y_center=0.5, width=1, height=1)
points = mesh.process({"image": picture[..., ::-1].copy(), "roi": whole}).points.landmark
points_px = np.array([[point.x, point.y, point.z] for point in points[:468]], np.float32) * 192
np.savez_compressed(here / "mesh_reference.npz", picture=picture, points_px=points_px)
