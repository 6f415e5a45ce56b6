"""Reads and writes Blender's meshes, nodes, modifiers and properties."""
