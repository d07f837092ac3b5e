"""The manual, which the window's Help menu shows."""
