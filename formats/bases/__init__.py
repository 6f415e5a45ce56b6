"""The base that a .blend keeps with each terrain."""
