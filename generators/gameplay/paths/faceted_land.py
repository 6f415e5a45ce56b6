"""Builds a network into low-poly land, whose facets are too large to hold a bed."""

from typing import Any

import numpy as np
from scipy import ndimage

from ...algorithms.mesh.surface import Facets
from ...algorithms.planar.distances import distance, kd_tree
from ...algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ...core.stage import Arrays
from ...schema.protection import protected
from ...schema.water import Water
from .built import DECK_M, Built, with_decks
from .crossings import find_crossings, marked
from .grading import ease, heights_at
from .profile import Network
from .settings import PathSettings


def build_into_facets(
    settings: PathSettings, network: Network, arrays: Arrays, towns: Any
) -> Built:
    """Tilt the facets under the paths. Rivers move with the land, and are all forded."""
    grid, vertices, kind = network.grid, arrays["mesh.vertices"].copy(), arrays["water_kind"]
    places = wrap_onto_map(
        clamp_to_map(vertices[:, 0] + 1j * vertices[:, 1].astype(float), grid), grid
    )
    facet_m = float(np.sqrt(grid.width_m * grid.length_m / len(vertices)))
    # A wrapping map repeats vertices beyond its edges, and those must move as one.
    tree = kd_tree(places, grid)
    twin = np.array([min(each) for each in tree.query_ball_point(tree.data, facet_m / 100)])
    still = (kind != Water.NONE) & (kind != Water.RIVER)
    side = 2 * int(2 * facet_m / grid.cell_m + 1) + 1
    by_water = sample_at(ndimage.maximum_filter(still, side, mode=grid.wrap.modes()), grid, places)
    z, fixed = vertices[:, 2].copy(), sample_at(protected(grid, arrays), grid, places)
    lowest = np.where(by_water | fixed, z, np.minimum(z, grid.base_m(z) + 0.5))
    for town in towns:
        inside = distance(places, complex(town.x, town.y), grid) < town.radius_m + facet_m
        inside &= ~fixed & ~sample_at(still, grid, places)
        z[inside] = np.maximum(town.z, lowest[inside])

    crossings = find_crossings(network, sample_at(kind, grid, network.places) != Water.NONE)
    for each in crossings:
        each.is_bridge = bool(sample_at(still, grid, network.places[each.points]).any())
    corners, shares = Facets(vertices).weights(network.places.real, network.places.imag)
    decks = marked(crossings, len(network.points), is_bridge=True)
    surfaces = with_decks([(twin[corners], shares)], decks, len(z))
    deck_m = sample_at(arrays["height"] + arrays["water_depth"], grid, network.places) + DECK_M / 2
    values = np.r_[z, deck_m].astype(np.float32)
    highest = np.r_[np.where(fixed, z, 1e9), np.full(len(deck_m), 1e9)]
    rises_m = settings.max_grade * network.runs_m
    fault = ease(values, (np.r_[lowest, deck_m], highest), surfaces, network.steps, rises_m)

    vertices[:, 2] = values[twin]
    y, x = np.mgrid[: grid.rows, : grid.columns].reshape(2, -1) * grid.cell_m
    height = Facets(vertices).ground(x, y)[0].reshape(grid.shape)
    level = arrays["water_level"] + (height - arrays["height"]) * ~still
    rivers = arrays["rivers.points"].copy()
    rivers[:, 2] += sample_at(height - arrays["height"], grid, rivers[:, 0] + 1j * rivers[:, 1])
    found = {"height": height, "water_level": level, "mesh.vertices": vertices}
    return Built(
        found | {"rivers.points": rivers}, heights_at(values, surfaces[0]), crossings, fault
    )
