"""Recording the screen while another program is in front: the sign that says so, and hotkeys."""
