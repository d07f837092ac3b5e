"""The steps of calibrating, validating and collecting, free of any window."""
