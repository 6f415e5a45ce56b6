"""Turns a recipe into a world, with NumPy, SciPy and Numba. Nothing here knows of Blender."""
