"""Caves, arches and overhangs, carved in voxels because a heightfield cannot represent them.

zones.py picks the regions to voxelise, and carving.py carves each. beds.py, joints.py and stone.py
give the rock, which is that of the land around. cliffs.py, slots.py and streams.py plan landforms
in 2D, which hollowing.py cuts out of the volume. weathering.py and drops.py erode it, marching.py
meshes it, and joining.py stitches the mesh into the heightfield.

All constants of the landforms and of their erosion were set by eye. Zones keep clear of the map's
edges, so nothing here wraps.
"""
