"""Sets up the camera, lighting, haze and surroundings for a render of a terrain."""
