"""Erosion by rivers, ice and hillslope processes, on the whole map. Start with stage.py.

The models are qualitative: they have lengths in metres, but no physical time. In formulas, z is the
height in metres, S a slope as rise over run, and `noise` has a standard deviation near 1.
"""
