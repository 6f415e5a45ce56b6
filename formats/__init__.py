"""Reads and writes files. Nothing here knows of Blender."""
