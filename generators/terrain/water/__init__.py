"""Rivers, lakes, wetlands and the sea. Start with stage.py.

Discharge is in cubic metres a year, unless stated otherwise. All rain runs off, so that equals the
drainage area in square metres under 1000 mm of rain. A line is a complex array of x + iy, in metres
from the map's south-west corner.
"""
