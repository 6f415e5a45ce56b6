"""The stages that make a world playable.

Throughout, a "place" is a complex number, x + iy in metres from the map's south-west corner, and a
"spot" is a flat index into the planning grid. All scores and their weights are set by eye.
"""
