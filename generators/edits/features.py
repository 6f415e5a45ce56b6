"""Lets caves, paths and sites rise and sink with land that was edited after they were made."""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.surface import Facets, surface_of
from ..algorithms.planar.polylines import wrap_onto_map
from ..core.patched import Patched
from ..core.stage import Arrays
from ..level.gameplay_edits import lift_features
from ..level.walkability import recompute_walkability
from ..pipeline.world import World
from ..schema.caves import PASSAGES, VERTICES
from ..schema.play_tables import places_of
from .draft import Draft


def has_features(world: World) -> bool:
    return VERTICES in world.arrays or any(name.startswith("play.") for name in world.arrays)


def tables_following(
    base: World, tables: Arrays, draft: Draft, facets: Facets | None, sign: int = 1
) -> Arrays:
    """Return tables that are lifted from the base's land onto the draft's, or with -1 back."""
    heights = draft.maps["height"]
    if not heights.pieces:
        return tables
    unedited = {"height": Patched(heights.grid, heights.source)}
    before = replace(draft, maps=unedited, vertices=base.arrays["mesh.vertices"])

    def rise(points: np.ndarray) -> np.ndarray:
        old, new = (each.ground(places_of(points), facets) for each in (before, draft))
        return sign * (new - old)

    return lift_features(replace(base, arrays=tables), rise).arrays


def with_features_following(before: World, after: World) -> World:
    """Return `after`, whose features lie on the land of `before`, with them on its own."""
    surfaces = [surface_of(before.grid, each.arrays) for each in (before, after)]

    def rise(points: np.ndarray) -> np.ndarray:
        places = wrap_onto_map(places_of(points), before.period)
        old, new = (each.ground(places.real, places.imag)[0] for each in surfaces)
        return new - old

    arrays = dict(after.arrays)
    for name in arrays.keys() & {VERTICES, PASSAGES.points_name}:
        arrays[name] = points = arrays[name].copy()
        points[:, 2] += rise(points)
    return recompute_walkability(lift_features(replace(after, arrays=arrays), rise))
