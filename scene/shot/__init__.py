"""Camera, light, air and surroundings for a picture of a terrain."""
