"""What the results cost in time and memory."""
