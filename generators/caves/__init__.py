"""Caves, arches and overhangs: voxels where the heightfield is not enough."""
