"""Gaze for other programs."""
