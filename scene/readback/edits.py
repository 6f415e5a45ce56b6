"""Reads a terrain and its parts as they are now, including the user's edits."""

from dataclasses import replace

import bpy
import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.core.errors import OrogenError
from ...generators.level.edits import Edits
from ...generators.level.objects import Objects
from ...generators.schema.species import SPECIES
from ...generators.views.caves import ATTRIBUTES
from ..builders.caves import shown_caves
from ..builders.detail.showing import DETAIL
from ..builders.materials.texture_sets import packed_sets
from ..builders.play.pavement import PAVEMENT
from ..builders.points.ground import Ground
from ..builders.terrain import enter_object_mode, stored_recipe
from ..data.meshes import read_points
from ..data.parts import ROLE
from ..data.sculpting import recorded_grid
from ..data.spaces import in_map_space, transform_points
from ..data.species_roles import species_of
from ..edit.transforms import restore_map_space
from .drawn import drawn_parts
from .land import read_land
from .omissions import listed
from .own_objects import read_own_objects
from .plants import adds_nearby_plants, is_instancing, read_models, read_rows
from .props import read_props
from .surfaces import read_geometry

_MURKY_WATER = np.array([0.02, 0.07, 0.08, 0.9], np.float32)


def _scale_of(terrain: bpy.types.Object) -> tuple[float, float]:
    across, along, upward = (round(each, 5) for each in terrain.matrix_world.to_scale())
    if min(across, along, upward) <= 0 or not np.isclose(across, along, rtol=1e-3):
        raise OrogenError(
            f"{terrain.name} is mirrored, flattened or stretched, and a level has square cells."
            " Give it a positive scale that is the same in X and Y."
        )
    return across, upward


def _evaluated(target: bpy.types.Object) -> bpy.types.Object:
    return target.evaluated_get(bpy.context.evaluated_depsgraph_get())


def _sea_level_m(sea: bpy.types.Object, terrain: bpy.types.Object) -> float:
    return float(
        np.median(transform_points(read_points(sea.data), in_map_space(sea, terrain))[:, 2])
    )


def _fresh_water(water: bpy.types.Object, terrain: bpy.types.Object) -> Geometry:
    with DETAIL.disabled(water):
        found = read_geometry(_evaluated(water).data, False, "depth", "current")
    vertices = transform_points(found.vertices, in_map_space(water, terrain)).astype(np.float32)
    colours = np.where(np.isnan(found.colours), _MURKY_WATER, found.colours)
    defaults: dict[str, np.ndarray] = {
        "depth": np.ones(len(vertices)),
        "current": np.zeros_like(vertices),
    }
    return replace(
        found, vertices=vertices, colours=colours, attributes=defaults | found.attributes
    )


def _caves(terrain: bpy.types.Object, low_poly: bool) -> Geometry | None:
    if (caves := shown_caves(terrain)) is None:
        return None
    found = read_geometry(_evaluated(caves).data, low_poly, *ATTRIBUTES.values())
    vertices = transform_points(found.vertices, in_map_space(caves, terrain)).astype(np.float32)
    kept = {name: found.attributes[e] for name, e in ATTRIBUTES.items() if e in found.attributes}
    return replace(found, vertices=vertices, attributes=kept)


def read_edits(scene: bpy.types.Scene, terrain: bpy.types.Object) -> Edits:
    """Return what an export needs from the scene, less parts deleted or disabled in renders."""
    enter_object_mode(scene)
    restore_map_space(terrain)
    bpy.context.view_layer.update()
    if not _evaluated(terrain).is_evaluated:
        raise OrogenError(
            f"{terrain.name} is switched off in the viewport. Enable it to export it."
        )
    scale, low_poly = _scale_of(terrain), stored_recipe(terrain)["mesh.style"] == "low-poly"
    parts = drawn_parts(scene, terrain)
    sea, water = (
        next((each for each in parts if each[ROLE] == role and each.data.polygons), None)
        for role in ("sea", "fresh water")
    )
    stands = [e for e in parts if species_of(e[ROLE]) and is_instancing(e)]
    stands = [each for each in stands if each.data.vertices or adds_nearby_plants(each)]
    # The user may have duplicated a species' object.
    names = SPECIES | stored_recipe(terrain).section("species").acting
    growing = {s: own for s in names if (own := [e for e in stands if species_of(e[ROLE]) == s])}
    props, ground = read_props(scene, terrain), Ground(scene, terrain)
    plants = {s: np.vstack([read_rows(e, ground) for e in own]) for s, own in growing.items()}
    land, notes = read_land(terrain, low_poly)
    edits = Edits(
        recorded_grid(terrain.data),
        land,
        sea and _sea_level_m(sea, terrain),
        water and _fresh_water(water, terrain),
        {species: rows[:, :5] for species, rows in plants.items()},
        {species: read_models(own[0]) for species, own in growing.items()},
        *scale,
        Objects(props.poses, props.models),
        props.year,
        _caves(terrain, low_poly),
        lifts=props.lifts | {f"scatter.{name}": rows[:, 5] for name, rows in plants.items()},
        has_pavement=any(each[ROLE] == PAVEMENT for each in parts),
    )
    own_objects, left_out = read_own_objects(scene, terrain, edits)
    notes += [note for reason, objects in left_out.items() for note in listed(objects, reason)]
    return replace(edits, own_objects=own_objects, notes=tuple(notes), textures=packed_sets())
