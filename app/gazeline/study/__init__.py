"""Fixations, data quality and pictures of a recording."""
