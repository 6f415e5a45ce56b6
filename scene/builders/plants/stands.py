"""Builds each species' stand: its points, its hidden models, and the modifier that joins them."""

from typing import Any

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry
from ....generators.core.seeds import derive_seed
from ....generators.core.srgb import parse, to_linear
from ....generators.pipeline.world import World
from ....generators.schema.species import SPECIES
from ....generators.views.display import Display
from ....generators.views.land import attribute_name
from ....generators.views.plant_models import look_of, single_model
from ...data.instancers import INSTANCER, has_custom_tree, instancer_tree
from ...data.nodes import finish_geometry, wire
from ...data.parts import ROLE, ensure_part, find_part, set_mesh_and_material, shared_group
from ...data.species_roles import species_role, stands
from ..materials.plain import plain_material
from ..materials.plants import boulder_material, faceted_plant_material, plant_material
from ..models import assign_models, ensure_models, find_models
from ..points.ground import Ground
from ..points.own_data import release_converted
from ..points.world_points import Points
from ..points.writing import write_points
from .clearings import clear_abundance
from .instancing import instances_tree
from .nearby import SOIL
from .own_models import drop_waiting_models, take_waiting_models
from .succession import bring_back, object_name, retire_others

VIEWPORT_LIMIT = 100_000


def species_tree(name: str) -> bpy.types.NodeTree:
    """Build one species' own tree, which holds its values and calls the shared group."""
    tree, inputs = instancer_tree(name)
    inputs["Terrain"] = wire(
        tree, "GeometryNodeObjectInfo", None, "Geometry", name="Terrain", label="Terrain"
    )
    group = shared_group(instances_tree)
    return finish_geometry(
        wire(tree, "GeometryNodeGroup", inputs, node_tree=group, name="Instances")
    )


def _group_inputs(world: World, species: str, cell_m: float) -> dict[str, Any]:
    population = world.species[species]
    traits, drawing = population.traits, population.traits.drawing
    # The noise takes the seed as a coordinate, so it must stay small.
    seed = [*SPECIES].index(species) if species in SPECIES else 100 + derive_seed(0, species) % 9900
    peak, share = world.abundance(species)
    return {
        "Detail Distance": drawing.detail_m * (8 if world.low_poly else 1),
        "Usual Soil": to_linear(parse(look_of(world).grass))[:3].clip(1e-3).tolist(),
        "Tint": drawing.tint,
        "Abundance": attribute_name(species, "abundance"),
        "Density": peak * share,
        "Reach": drawing.reach_m * min(population.size, 2),
        "Cell": cell_m,
        "Size": population.size,
        "Unevenness": traits.unevenness,
        "Freeboard": traits.freeboard_m,
        "Steepest": population.steepest_degrees,
        "Clearance": drawing.clearance_m * population.size,
        "Seed": seed,
    }


def _show_models(models: bpy.types.Object, sheet: Geometry, species: str, world: World) -> None:
    low_poly, is_stone = world.low_poly, world.species[species].traits.is_stone
    materials = (
        (faceted_plant_material, plain_material) if low_poly else (plant_material, boulder_material)
    )
    set_mesh_and_material(models, sheet, materials[is_stone])
    if not low_poly and not is_stone:
        models.data.shade_smooth()


def _ensure_objects(
    scene: bpy.types.Scene, terrain: bpy.types.Object, species: str, title: str
) -> tuple[bpy.types.Object, bpy.types.Object]:
    """Return a species' points and its hidden models."""
    release_converted(scene, terrain, role := species_role(species))
    if species in SPECIES:
        points = ensure_part(scene, terrain, role)
        return points, ensure_models(scene, terrain, points)
    bring_back(scene, terrain, species)
    had = find_part(scene, terrain, role), find_models(scene, terrain, role)
    points = ensure_part(scene, terrain, role)
    both = points, ensure_models(scene, terrain, points)
    for each, former, ending in zip(both, had, ("", " Model"), strict=True):
        if not former:
            each.name = each.data.name = object_name(title) + ending
    return both


def show_plants(
    scene: bpy.types.Scene, terrain: bpy.types.Object, display: Display, former: Display | None
) -> None:
    """Create, update or remove every species. `former` is as for `apply_display`."""
    world, cell_m = display.world, display.coarsest_cell_m
    ground, seed = Ground(scene, terrain), world.recipe["seed"]
    listed = {each.slug for each in world.recipe.section("species").entries}
    retire_others(scene, terrain, display.stands, listed)
    for species, (rows, soil, sheet) in display.stands.items():
        points, models = _ensure_objects(scene, terrain, species, world.species[species].title)
        shown = former.stands.get(species) if former else None
        if has_custom_tree(points):
            # The user's tree cannot split a sheet, and would draw all of it at every point.
            _show_models(models, single_model(species, world), species, world)
        elif not shown or not sheet.matches(shown.models):
            _show_models(models, sheet, species, world)
        # If only colours changed, a preview skips this for speed and keeps the old soil tint.
        if not shown or not np.array_equal(rows, shown.rows):
            values = {"yaw": rows[:, 3], "scale": rows[:, 4], SOIL: soil}
            write_points(points, Points(rows[:, :3], values, seed, display.is_kept), ground)
        clear_abundance(terrain.data, attribute_name(species, "abundance"), points.data, seed)
        INSTANCER.ensure(points, species_tree)
        INSTANCER.set(points, "Instances", _group_inputs(world, species, cell_m))
        INSTANCER.set(points, "Terrain", {"Object": None if display.is_sketchy else terrain})
        assign_models(points, models)
        if terrain[ROLE] == "terrain":
            take_waiting_models(scene, terrain, species)
    if terrain[ROLE] == "terrain":
        drop_waiting_models(scene, but=listed)
    limit_viewport(scene, terrain)


def limit_viewport(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    """Thin the plants that the viewport draws. A render has them all."""
    view = scene.orogen_view if hasattr(scene, "orogen_view") else None
    found = [points for _, points in stands(scene, terrain)]
    total = sum(len(points.data.vertices) for points in found)
    share = min((view.plant_limit if view else VIEWPORT_LIMIT) / max(total, 1), 1)
    for points in found:
        values = {"Viewport Share": share, "Nearby In Viewport": bool(view and view.nearby_plants)}
        INSTANCER.set(points, "Instances", values)
