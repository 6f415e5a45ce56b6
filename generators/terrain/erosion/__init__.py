"""Erosion by rivers, raindrops, glaciers and hillslope processes. Start with stage.py.

The models are qualitative. They have no physical time, and their rates are relative to the map's
size and relief. In formulas, z is the height in metres, S a slope as rise over run, H the rock's
hardness from -1 to 1, and `noise` is Perlin noise with a standard deviation near 1.
"""
