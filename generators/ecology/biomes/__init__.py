"""Biomes: their classification by climate, their landforms, and the forest cover."""
