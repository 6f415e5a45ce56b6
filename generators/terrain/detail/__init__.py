"""Hillsides at any cell size, as a pure function of the base and the place."""
