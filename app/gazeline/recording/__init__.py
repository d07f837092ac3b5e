"""Recordings and overlay videos: written, read and replayed."""
