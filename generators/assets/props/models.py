"""The model of each kind of prop, life size in metres, with its foot at the origin, facing -Y.

Leaves and stalks are single triangles, to be drawn from both sides.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ...algorithms.mesh.geometry import Geometry
from ...algorithms.mesh.render_mesh import compact_indices
from ..plants.parts import Part, join
from ..plants.vectors import cross, norm
from . import animals, crops, crossings, forts, landmarks, quarries, towns, tunnels, viaducts

_BUILDERS: dict[str, Callable[[int], list[Part]]] = {
    "start": landmarks.waystone,
    "faction": forts.keep,
    "town": towns.well,
    "building": towns.building,
    "spawner": landmarks.spawner,
    "dungeon": landmarks.dungeon,
    "gate": forts.gate,
    "wall": forts.wall,
    "key": landmarks.key,
    "grass_node": crops.field,
    "bush_node": crops.bushes,
    "tree_node": crops.tree,
    "metal_node": quarries.ore,
    "stone_node": quarries.quarry,
    "herd": animals.animal,
    "bridge": crossings.bridge,
    "ford": crossings.ford,
    "trestle": crossings.trestle,
    "portal": tunnels.portal,
    "tunnel": tunnels.lining,
    "viaduct": viaducts.deck,
    "parapet": viaducts.parapet,
    "arch": viaducts.arch,
    "pier": viaducts.pier,
}


@cache
def prop_model(kind: str, variant: int) -> Geometry:
    """Return the flat-shaded model of a prop. It is cached, so callers must not change it."""
    model = join(_BUILDERS[kind](variant))
    model.colours[:, 3] = 1
    # Drop the degenerate triangles where a shape closes to a point, since they have no normal.
    a, b, c = model.vertices[model.faces.T]
    kept = norm(cross(b - a, c - a)) > 1e-7
    used, faces = compact_indices(model.faces[kept])
    return replace(model, vertices=model.vertices[used], faces=faces, colours=model.colours[kept])
