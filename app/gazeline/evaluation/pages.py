"""HTML pages that need no other file, from the templates in this package. Text put into one stays text."""

import base64

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined


def render_page(template: str, **values: object) -> str:
    pages = Environment(loader=PackageLoader("gazeline", ""), autoescape=True, undefined=StrictUndefined)
    pages.filters["jpeg"] = _jpeg_address
    return pages.get_template(template).render(values)


def _jpeg_address(image: np.ndarray) -> str:
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
