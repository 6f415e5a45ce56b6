"""Irregular regions, and the land that they shape."""
