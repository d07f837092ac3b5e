"""What the window adds to the pointer: its menu, and the palette, countdown and magnifier on the desktop."""
