"""Cuts and fills a tile's ground for the roads that have a surface, at their true width."""

import numpy as np

from ...algorithms.planar.roadbeds import graded_to_roads
from ...core.stage import Arrays
from .context import Context
from .tile import Tile


def road_maps(context: Context, tile: Tile, maps: Arrays) -> Arrays:
    """Return the maps that roads change. Facets are the same at every zoom."""
    if context.roadbeds is None or context.facets:
        return {}
    ground, slope = maps["height"], tile.resample(context.arrays["slope"])
    height = graded_to_roads(ground, slope, tile.grid, tile.spans, context.roadbeds)
    return {"height": height, "deposit": np.maximum(maps["deposit"] + (height - ground), 0)}
