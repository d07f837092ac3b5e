"""Checking the camera, and measuring its lens."""
