"""The colour of the ground."""
