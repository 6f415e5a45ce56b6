"""Hands a terrain's base to a task, and gives one to a terrain that was saved without it.

For such a terrain, what its meshes and curves hold is archived. formats/bases/recovery makes a base
of that, in the worker.
"""

import json
import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...formats.bases.archive import read_header, write_archive
from ...formats.bases.keeping import may_keep_land
from ...formats.bases.recovery import remains
from ...formats.bases.stored import StoredBase, new_header
from ...generators.core.errors import OrogenError
from ...generators.core.grid import Grid
from ...generators.pipeline.recipe import Recipe
from ...generators.schema.play_tables import NONE
from ...generators.schema.species import SPECIES
from ...generators.views.props import POSES, PROPS
from ..builders.base import base_facts, read_base, store_base
from ..builders.caves import passages_of
from ..builders.overlays import LABELS
from ..builders.play.lines import LINE_ROLES, STYLES
from ..builders.play.props import ATTRIBUTES
from ..builders.terrain import stored_recipe
from ..data.fields import point_values
from ..data.meshes import COLOUR_ATTRIBUTE, read_points, read_triangles, read_values
from ..data.parts import find_part, role_of
from ..data.sculpting import recorded_grid, recorded_surface
from ..data.texture import TEXTURE
from .layers import LayerList

_Named = Iterator[tuple[str, np.ndarray]]
_MESHES = {remains.WATER: "fresh water", remains.CAVES: "caves", remains.NAVIGATION: "navigation"}


def _attributes(mesh: bpy.types.Mesh) -> dict[str, np.ndarray]:
    names = (
        each.name for each in mesh.attributes if each.name[0] != "." and each.name != "position"
    )
    found = ((name, point_values(mesh, name)) for name in names)
    return {n: each[:, 0] if each.shape[1] == 1 else each for n, each in found if each is not None}


def _mesh(name: str, mesh: bpy.types.Mesh, points: np.ndarray, is_lattice: bool = False) -> _Named:
    yield from ((f"{name}.{key}", values) for key, values in _attributes(mesh).items())
    yield f"{name}.points", points
    if not is_lattice:
        corners, vertex_at = read_triangles(mesh)
        yield f"{name}.triangles", vertex_at[corners]


def _land(mesh: bpy.types.Mesh, grid: Grid) -> _Named:
    points = read_points(mesh) if (made := recorded_surface(mesh)) is None else made
    is_lattice = len(points) == grid.rows * grid.columns and np.allclose(
        points[:, :2], np.dstack(np.meshgrid(*grid.axes_m())).reshape(-1, 2), 0, grid.cell_m / 100
    )
    yield from _mesh(remains.LAND, mesh, points, is_lattice)
    if isinstance(image := mesh.get(TEXTURE), bpy.types.Image) and image.packed_file:
        yield remains.TEXTURE, np.frombuffer(image.packed_file.data, np.uint8)


def _plants(points: np.ndarray, values: dict[str, Any]) -> np.ndarray:
    rows = np.empty((len(points), 5), np.float32)
    rows[:, :3], rows[:, 3], rows[:, 4] = points, values.get("yaw", 0), values.get("scale", 1)
    return rows


def _poses(points: np.ndarray, values: dict[str, Any]) -> np.ndarray:
    columns = {"year": NONE, "site": NONE} | {n: values[n] for n in ATTRIBUTES if n in values}
    scale = values.get("scale", np.ones_like(points)).reshape(len(points), -1) * np.ones(3)
    columns |= zip(("scale_x", "scale_y", "scale_z"), scale.T, strict=True)
    return POSES.rows(x=points[:, 0], y=points[:, 1], z=points[:, 2], **columns)


def _splines(kind: str, curve: bpy.types.Curve, years: np.ndarray) -> _Named:
    lines, widths_m, own_years = [], [], []
    for points in (each.points for each in curve.splines if each.points):
        points.foreach_get("co", (line := np.empty((len(points), 4), np.float32)).ravel())
        # The whole turns of the tilt are the line's number among the styles.
        style = round(points[0].tilt / math.tau)
        lines.append(line[:, :3])
        widths_m.append(2 * points[0].radius)
        own_years.append(years[style] if 0 <= style < len(years) else NONE)
    yield from remains.curves_of(kind).to_arrays(lines, width_m=widths_m, year=own_years).items()


def _parts(scene: bpy.types.Scene, terrain: bpy.types.Object) -> _Named:
    def data(role: str) -> Any:
        part = find_part(scene, terrain, role)
        return part.data if part and (part.type == "CURVE" or part.data.vertices) else None

    for name, role in _MESHES.items():
        if mesh := data(role):
            yield from _mesh(name, mesh, read_points(mesh))
    if (mesh := data("caves")) and (colours := mesh.color_attributes.get(COLOUR_ATTRIBUTE)):
        found = np.zeros((len(mesh.vertices), 4), np.float32)
        owners = read_triangles(mesh)[1] if colours.domain == "CORNER" else slice(None)
        found[owners] = read_values(colours, "color", 4)
        yield f"{remains.CAVES}.colours", found
    for group, kinds, rows_of in (
        (remains.PLANTS, SPECIES, _plants),
        (remains.PROPS, PROPS, _poses),
    ):
        for kind in kinds:
            if mesh := data(role_of(kind)):
                yield f"{group}.{kind}", rows_of(read_points(mesh), _attributes(mesh))
    years = _attributes(mesh).get("year", ()) if (mesh := data(STYLES)) else ()
    for role, kind in LINE_ROLES.items():
        if kind in remains.CURVES and (curve := data(role)):
            # Only a curve with Orogen's modifier has styles.
            is_styled = bool(find_part(scene, terrain, role).modifiers)  # type: ignore[union-attr]
            yield from _splines(kind, curve, np.asarray(years if is_styled else ()))


def _remains_archive(layers: LayerList) -> bytes:
    """Archive the remains of the layers' terrain, unless its mesh is empty or not Orogen's."""
    scene, terrain = layers.scene, layers.terrain
    if not terrain or not (grid := recorded_grid(terrain.data)) or not terrain.data.polygons:
        return b""
    caves = find_part(scene, terrain, "caves")
    about = {
        "grid": [grid.rows, grid.columns, grid.cell_m],
        "has_sea": find_part(scene, terrain, "sea") is not None,
        "labels": json.loads(terrain.data.get(LABELS, "{}")),
        "passages": passages_of(caves) if caves else [],
        "strokes": [each for each in layers.read() if each["kind"] == "sculpt"],
    }
    header = new_header(grid.resolution, is_legacy=True) | {remains.REMAINS: about}
    return write_archive(header, dict((*_land(terrain.data, grid), *_parts(scene, terrain))))


def ensure_base(layers: LayerList) -> None:
    """Store the remains of a terrain that has no base. An undo step must follow."""
    if layers.terrain and not base_facts(layers.terrain):
        store_base(layers.terrain, _remains_archive(layers))


def stored_base(terrain: bpy.types.Object, with_archive: bool = True) -> StoredBase | None:
    """Return the base that is stored with a terrain, for a task."""
    facts = base_facts(terrain)
    archive = read_base(terrain) if with_archive else b""
    return facts and StoredBase(facts.id, stored_recipe(terrain), archive)


def base_or_remains(layers: LayerList) -> StoredBase | None:
    """Return the base of the layers' terrain, or else its remains. Call it in Object Mode."""
    assert layers.terrain
    if (stored := stored_base(layers.terrain)) or not (archive := _remains_archive(layers)):
        return stored
    return StoredBase(read_header(archive)["id"], stored_recipe(layers.terrain), archive)


def may_keep(terrain: bpy.types.Object, recipe: Recipe) -> bool:
    """Tell whether `recipe` may leave the terrain's land as it is."""
    try:
        return may_keep_land(stored_recipe(terrain), recipe)
    except OrogenError:
        # Generating repairs a terrain whose recipe is damaged.
        return False
