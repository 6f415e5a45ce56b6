"""The meshes that refine parts of a terrain in a scene."""
