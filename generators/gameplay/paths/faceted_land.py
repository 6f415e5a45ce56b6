"""Builds paths into low-poly terrain, whose facets are too large to cut a road bed into."""

from typing import Any

import numpy as np
from scipy import ndimage

from ...algorithms.mesh.surface import Facets
from ...algorithms.planar.distances import distance, kd_tree
from ...algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ...core.stage import Arrays
from ...schema.water import Water
from .built import DECK_M, BuiltNetwork, with_decks
from .crossings import crossing_mask, find_crossings
from .grading import heights_at, limit_grade
from .profile import Network
from .settings import PathSettings


def build_into_facets(
    settings: PathSettings, network: Network, arrays: Arrays, protected: np.ndarray, towns: Any
) -> BuiltNetwork:
    """Level the towns, and tilt the facets under the paths until none is too steep.

    Rivers move with the land, and are all forded. Standing water is bridged.
    """
    grid, vertices, kind = network.grid, arrays["mesh.vertices"].copy(), arrays["water_kind"]
    places = wrap_onto_map(
        clamp_to_map(vertices[:, 0] + 1j * vertices[:, 1].astype(float), grid), grid
    )
    facet_m = float(np.sqrt(grid.width_m * grid.length_m / len(vertices)))
    # A wrapping map repeats vertices beyond its edges, and those must move as one.
    tree = kd_tree(places, grid)
    first_copy = np.array([min(each) for each in tree.query_ball_point(tree.data, facet_m / 100)])
    standing_water = (kind != Water.NONE) & (kind != Water.RIVER)
    side = 2 * int(2 * facet_m / grid.cell_m + 1) + 1
    by_water = sample_at(
        ndimage.maximum_filter(standing_water, side, mode=grid.wrap.modes()), grid, places
    )
    z, fixed = vertices[:, 2].copy(), sample_at(protected, grid, places)
    # No vertex may sink if it is protected or near standing water, or go under the sea.
    lowest = np.where(by_water | fixed, z, np.minimum(z, grid.base_m(z) + 0.5))
    for town in towns:
        inside = distance(places, complex(town.x, town.y), grid) < float(town.radius_m) + facet_m
        inside &= ~fixed & ~sample_at(standing_water, grid, places)
        z[inside] = np.maximum(town.z, lowest[inside])

    crossings = find_crossings(network, sample_at(kind, grid, network.places) != Water.NONE)
    for each in crossings:
        each.is_bridge = bool(sample_at(standing_water, grid, network.places[each.points]).any())
    corners, weights = Facets(vertices).weights(network.places.real, network.places.imag)
    decks = crossing_mask(crossings, len(network.points), is_bridge=True)
    surfaces = with_decks([(first_copy[corners], weights)], decks, len(z))
    deck_m = sample_at(arrays["height"] + arrays["water_depth"], grid, network.places) + DECK_M / 2
    values = np.r_[z, deck_m].astype(np.float32)
    highest = np.r_[np.where(fixed, z, 1e9), np.full(len(deck_m), 1e9)]
    rises_m = settings.max_grade * network.runs_m
    fault = limit_grade(values, (np.r_[lowest, deck_m], highest), surfaces, network.steps, rises_m)

    vertices[:, 2] = values[first_copy]
    y, x = np.mgrid[: grid.rows, : grid.columns].reshape(2, -1) * grid.cell_m
    height = Facets(vertices).ground(x, y)[0].reshape(grid.shape)
    level = arrays["water_level"] + (height - arrays["height"]) * ~standing_water
    rivers = arrays["rivers.points"].copy()
    rivers[:, 2] += sample_at(height - arrays["height"], grid, rivers[:, 0] + 1j * rivers[:, 1])
    found = {"height": height, "water_level": level, "mesh.vertices": vertices}
    found["rivers.points"], none = rivers, np.zeros(len(decks), bool)
    return BuiltNetwork(found, heights_at(values, surfaces[0]), crossings, none, none, fault)
