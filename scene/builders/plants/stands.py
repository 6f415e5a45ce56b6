"""Builds each species' stand: its points, its hidden models, and the modifier that joins them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry
from ....generators.core.srgb import parse, to_linear
from ....generators.pipeline.world import World
from ....generators.schema.species import SPECIES, STONES, Storey
from ....generators.views.display import Display
from ....generators.views.land import attribute_name
from ....generators.views.plant_models import look_of, single_model
from ...data.instancers import INSTANCER, has_custom_tree, instancer_tree
from ...data.nodes import finish_geometry, wire
from ...data.parts import ensure_part, find_part, role_of, set_mesh_and_material, shared_group
from ..materials.plain import plain_material
from ..materials.plants import boulder_material, faceted_plant_material, plant_material
from ..models import assign_models, ensure_models
from ..points.ground import Ground
from ..points.own_data import release_converted
from ..points.world_points import Points
from ..points.writing import write_points
from .clearings import clear_abundance
from .instancing import instances_tree
from .nearby import SOIL

VIEWPORT_LIMIT = 100_000


class _DrawSettings(NamedTuple):
    """How a layer of vegetation is drawn. The values were set by eye."""

    # The finest model is used within this distance of the camera.
    detail_m: float
    # Nearby plants are added within this distance, but not within the clearance.
    reach_m: float
    clearance_m: float
    # How strongly the soil's colour tints the plants, from 0 to 1.
    tint: float


_BY_STOREY = {
    Storey.CANOPY: _DrawSettings(130, 2600, 14, 0),
    Storey.UNDERGROWTH: _DrawSettings(45, 600, 7, 0.25),
    Storey.HERBS: _DrawSettings(18, 130, 0, 0.9),
}
_REEDS = _DrawSettings(30, 260, 12, 0.2)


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
    traits, settings = SPECIES[species], world.recipe.section("scatter")
    drawing = _REEDS if species == "reeds" else _BY_STOREY[traits.storey]
    peak, share = world.abundance(species)
    return {
        "Detail Distance": drawing.detail_m * (8 if world.low_poly else 1),
        "Usual Soil": to_linear(parse(look_of(world).grass))[:3].clip(1e-3).tolist(),
        "Tint": drawing.tint,
        "Abundance": attribute_name(species, "abundance"),
        "Density": peak * share,
        "Reach": drawing.reach_m * min(settings.size, 2),
        "Cell": cell_m,
        "Size": settings.size,
        "Unevenness": traits.unevenness,
        "Freeboard": traits.freeboard_m,
        "Steepest": settings.slope_degrees,
        "Clearance": drawing.clearance_m * settings.size,
        "Seed": list(SPECIES).index(species),
    }


def _show_models(models: bpy.types.Object, sheet: Geometry, species: str, low_poly: bool) -> None:
    materials = (
        (faceted_plant_material, plain_material) if low_poly else (plant_material, boulder_material)
    )
    set_mesh_and_material(models, sheet, materials[species in STONES])
    if not low_poly and species not in STONES:
        models.data.shade_smooth()


def show_plants(
    scene: bpy.types.Scene, terrain: bpy.types.Object, display: Display, former: Display | None
) -> None:
    """Create or update every species. `former` is as for `apply_display`."""
    world, cell_m = display.world, display.coarsest_cell_m
    ground, seed = Ground(scene, terrain), world.recipe["seed"]
    for species, (rows, soil, sheet) in display.stands.items():
        release_converted(scene, terrain, role_of(species))
        points = ensure_part(scene, terrain, role_of(species))
        models = ensure_models(scene, terrain, points)
        if has_custom_tree(points):
            # The user's tree cannot split a sheet, and would draw all of it at every point.
            _show_models(models, single_model(species, world), species, world.low_poly)
        elif not former or not sheet.matches(former.stands[species].models):
            _show_models(models, sheet, species, world.low_poly)
        # If only colours changed, a preview skips this for speed and keeps the old soil tint.
        if not former or not np.array_equal(rows, former.stands[species].rows):
            values = {"yaw": rows[:, 3], "scale": rows[:, 4], SOIL: soil}
            write_points(points, Points(rows[:, :3], values, seed, display.is_kept), ground)
        clear_abundance(terrain.data, attribute_name(species, "abundance"), points.data, seed)
        INSTANCER.ensure(points, species_tree)
        INSTANCER.set(points, "Instances", _group_inputs(world, species, cell_m))
        INSTANCER.set(points, "Terrain", {"Object": None if display.is_sketchy else terrain})
        assign_models(points, models)
    limit_viewport(scene, terrain)


def stands(
    scene: bpy.types.Scene, terrain: bpy.types.Object
) -> Iterator[tuple[str, bpy.types.Object]]:
    """Yield the name and the points object of each species that the terrain has."""
    for species in SPECIES:
        if points := find_part(scene, terrain, role_of(species)):
            yield species, points


def limit_viewport(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    """Thin the plants that the viewport draws. A render has them all."""
    view = scene.orogen_view if hasattr(scene, "orogen_view") else None
    found = [points for _, points in stands(scene, terrain)]
    total = sum(len(points.data.vertices) for points in found)
    share = min((view.plant_limit if view else VIEWPORT_LIMIT) / max(total, 1), 1)
    for points in found:
        values = {"Viewport Share": share, "Nearby In Viewport": bool(view and view.nearby_plants)}
        INSTANCER.set(points, "Instances", values)
