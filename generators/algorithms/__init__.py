"""Arrays in, arrays out. Nothing here knows of settings or of a world."""
