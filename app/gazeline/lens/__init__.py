"""Measuring a camera's lens with a checkerboard."""
