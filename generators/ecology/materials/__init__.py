"""The materials that the artist lays on the ground."""
