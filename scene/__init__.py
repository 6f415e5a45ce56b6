"""Writes a world into Blender."""
