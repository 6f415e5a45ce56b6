"""What lies around a terrain in a shot: haze and a backdrop, or the plinth of a model."""

import bpy

from ...generators.ecology.colour.palette import with_style_defaults
from ...generators.views.framing.scenery import Scenery
from ...generators.views.waters import open_sides
from ..builders.materials.plain import plain_material
from ..builders.materials.water import faceted_water_material, water_material
from ..builders.terrain import is_alone, stored_recipe, terrains
from ..data.meshes import read_points, set_geometry
from ..data.parts import ensure_part, find_part, remove_part, set_mesh_and_material
from .backdrop import backdrop_geometry, instance_mirrored
from .daylight import haze_density, haze_geometry, haze_material
from .environs import remove_environs
from .plinth import plinth_geometry
from .scenery import scenery_of

_ROLES = ("haze", "backdrop", "plinth")
# The terrain refers to the haze material, so that edits to it survive a shot without haze.
_HAZE_MATERIAL = "orogen_haze"
_DEFAULT_VOLUME_END_M, _LAST_VOLUME_END = 100, "orogen_haze_reach"


def is_island(scenery: Scenery, scene: bpy.types.Scene) -> bool:
    """Tell whether the terrain's own sea reaches the horizon."""
    is_open = bool(open_sides(scenery.height, scenery.grid.sea_level_m).all())
    return is_open and is_alone(scene) and scenery.environs is None


def _let_eevee_draw_haze(scene: bpy.types.Scene, size_m: float) -> None:
    """Extend EEVEE's volume range over the world, unless the user has set it."""
    eevee = scene.eevee
    if eevee.volumetric_end in (_DEFAULT_VOLUME_END_M, scene.get(_LAST_VOLUME_END)):
        # Concentrate the depth slices near the camera, or the first would fog the foreground.
        eevee.use_volume_custom_range, eevee.volumetric_sample_distribution = True, 1
        eevee.volumetric_end = 10 * size_m
        scene[_LAST_VOLUME_END] = eevee.volumetric_end


def _add_haze(scene: bpy.types.Scene, terrain: bpy.types.Object, scenery: Scenery) -> None:
    haze = ensure_part(scene, terrain, "haze")
    size_m = scenery.world_size_m * max(map(abs, terrain.matrix_world.to_scale()))
    set_geometry(haze.data, haze_geometry(scenery))
    if not haze.active_material:
        haze.active_material = terrain.get(_HAZE_MATERIAL) or haze_material(haze.name)
    air = terrain[_HAZE_MATERIAL] = haze.active_material
    # A density that the user set lasts until the world's size changes.
    if air.node_tree and "Density" in air.node_tree.nodes and air.get("size_m") != size_m:
        air.node_tree.nodes["Density"].outputs[0].default_value = haze_density(max(size_m, 1e-3))
        air["size_m"] = size_m
    haze.display_type, haze.hide_select = "BOUNDS", True
    haze.visible_shadow = haze.visible_diffuse = haze.visible_glossy = False
    _let_eevee_draw_haze(scene, size_m)


def set_surroundings(
    scene: bpy.types.Scene, terrain: bpy.types.Object, scenery: Scenery, as_model: bool
) -> None:
    """Create or refit the haze, backdrop and plinth that suit a terrain, and remove the others."""
    recipe, island = stored_recipe(terrain), is_island(scenery, scene)
    palette = with_style_defaults(recipe.section("colour"), scenery.low_poly)
    on_plinth = not island and (as_model or not is_alone(scene))
    mirrored = not island and not on_plinth and scenery.environs is None
    wanted = {"haze": not as_model, "backdrop": mirrored, "plinth": on_plinth}
    for role in _ROLES:
        if not wanted[role]:
            remove_part(scene, terrain, role)
    if wanted["haze"]:
        _add_haze(scene, terrain, scenery)
    if wanted["plinth"]:
        walls = plinth_geometry(scenery, read_points(terrain.data), palette.deep_water)
        set_mesh_and_material(ensure_part(scene, terrain, "plinth"), walls, plain_material)
    if wanted["backdrop"]:
        backdrop = ensure_part(scene, terrain, "backdrop")
        geometry = backdrop_geometry(scenery, palette, recipe.section("climate").downwind())
        set_mesh_and_material(
            backdrop, geometry, faceted_water_material if scenery.low_poly else water_material
        )
        waters = (find_part(scene, terrain, role) for role in ("sea", "fresh water"))
        instance_mirrored(backdrop, [terrain, *filter(None, waters)])
        # So many copies would slow the viewport.
        backdrop.hide_viewport = True


def refit_surroundings(scene: bpy.types.Scene) -> None:
    """Refit existing surroundings after a terrain was regenerated or another was added."""
    for terrain in terrains(scene):
        # They fit only the box that they were made for.
        remove_environs(scene, terrain)
        if roles := [role for role in _ROLES if find_part(scene, terrain, role)]:
            set_surroundings(
                scene, terrain, scenery_of(terrain, scene), as_model=roles == ["plinth"]
            )
