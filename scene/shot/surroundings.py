"""What lies around a terrain in a shot: haze and a backdrop, or the plinth of a model."""

import bpy

from ...generators.ecology.colour.palette import styled
from ...generators.views.framing.scenery import Scenery
from ...generators.views.waters import open_sides
from ..builders.materials.plain import plain_material
from ..builders.materials.water import faceted_water_material, water_material
from ..builders.terrain import is_alone, stored_recipe, terrains
from ..data.meshes import read_points, set_geometry
from ..data.parts import find_part, part, remove_part, set_look
from .backdrop import backdrop_geometry, repeat
from .daylight import haze_density, haze_geometry, haze_material
from .plinth import plinth_geometry
from .scenery import scenery_of

_ROLES = ("haze", "backdrop", "plinth")
# The terrain holds the haze's material, so that the user's edits outlast a shot without haze.
_AIR = "orogen_haze"
_BLENDERS_REACH_M, _OWN_REACH = 100, "orogen_haze_reach"


def is_island(scenery: Scenery, scene: bpy.types.Scene) -> bool:
    """Tell whether the terrain's own sea reaches the horizon."""
    return is_alone(scene) and bool(open_sides(scenery.height, scenery.grid.sea_level_m).all())


def _let_eevee_draw_haze(scene: bpy.types.Scene, size_m: float) -> None:
    """Stretch EEVEE's volumes over the world, unless the user has chosen their range."""
    eevee = scene.eevee
    if eevee.volumetric_end in (_BLENDERS_REACH_M, scene.get(_OWN_REACH)):
        # Slices must crowd toward the camera, or the first would fog the foreground.
        eevee.use_volume_custom_range, eevee.volumetric_sample_distribution = True, 1
        eevee.volumetric_end = 10 * size_m
        scene[_OWN_REACH] = eevee.volumetric_end


def _add_haze(scene: bpy.types.Scene, terrain: bpy.types.Object, scenery: Scenery) -> None:
    haze = part(scene, terrain, "haze")
    size_m = scenery.grid.size_m * max(map(abs, terrain.matrix_world.to_scale()))
    set_geometry(haze.data, haze_geometry(scenery))
    if not haze.active_material:
        haze.active_material = terrain.get(_AIR) or haze_material(haze.name)
    air = terrain[_AIR] = haze.active_material
    # A density that the user set lasts until the world's size changes.
    if air.node_tree and "Density" in air.node_tree.nodes and air.get("size_m") != size_m:
        air.node_tree.nodes["Density"].outputs[0].default_value = haze_density(max(size_m, 1e-3))
        air["size_m"] = size_m
    haze.display_type, haze.hide_select = "BOUNDS", True
    haze.visible_shadow = haze.visible_diffuse = haze.visible_glossy = False
    _let_eevee_draw_haze(scene, size_m)


def surround(
    scene: bpy.types.Scene, terrain: bpy.types.Object, scenery: Scenery, as_model: bool
) -> None:
    """Keep just the surroundings that suit a terrain, made to fit it."""
    recipe, island = stored_recipe(terrain), is_island(scenery, scene)
    palette = styled(recipe.section("colour"), scenery.low_poly)
    on_plinth = not island and (as_model or not is_alone(scene))
    wanted = {"haze": not as_model, "backdrop": not island and not on_plinth, "plinth": on_plinth}
    for role in _ROLES:
        if not wanted[role]:
            remove_part(scene, terrain, role)
    if wanted["haze"]:
        _add_haze(scene, terrain, scenery)
    if wanted["plinth"]:
        walls = plinth_geometry(scenery, read_points(terrain.data), palette.deep_water)
        set_look(part(scene, terrain, "plinth"), walls, plain_material)
    if wanted["backdrop"]:
        backdrop = part(scene, terrain, "backdrop")
        geometry = backdrop_geometry(scenery, palette, recipe.section("climate").downwind())
        set_look(backdrop, geometry, faceted_water_material if scenery.low_poly else water_material)
        waters = (find_part(scene, terrain, role) for role in ("sea", "fresh water"))
        repeat(backdrop, [terrain, *filter(None, waters)])
        # So many copies would slow the viewport.
        backdrop.hide_viewport = True


def refit_surroundings(scene: bpy.types.Scene) -> None:
    """Follow a terrain that was generated again, or that has gained a neighbour."""
    for terrain in terrains(scene):
        if roles := [role for role in _ROLES if find_part(scene, terrain, role)]:
            surround(scene, terrain, scenery_of(terrain, scene), as_model=roles == ["plinth"])
