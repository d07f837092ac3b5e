"""The 3D scene: the camera, the heads, their rays and the screen, in the tracking camera's axes."""
