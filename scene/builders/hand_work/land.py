"""Puts new land into a terrain's mesh, with the hand work that the mesh has.

With the same topology, only Orogen's own data is rewritten, so all else stays bit for bit. With
another, the mesh is built anew, and the hand work is laid on it by place on the map.
"""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry, lattice
from ....generators.core.grid import Grid
from ....generators.core.srgb import parse
from ....generators.views.display import CHUNK, Display
from ....generators.views.waters import palette_of
from ...data.meshes import read_points, set_geometry
from ...data.modifiers import find_multires
from ...data.notes import add_note
from ...data.sculpting import made_points, record_surface, recorded_grid
from ...data.texture import UV_MAP, add_uv_map, is_texture_edited, keep_texture, set_texture, uvs_of
from .channels import (
    Channel,
    Channels,
    Choices,
    is_generated,
    read_channels,
    replace_generated,
    write_channel,
)
from .holes import NO_HOLES, faces_in_holes, find_holes, inland, with_new_holes
from .keeping import keep_aside, spare_copy
from .layout import Layout, Subset, cropped_geometry, place_keys, places_of, subset_of
from .locating import areas
from .multires import move_relief, read_relief, resample_relief
from .paint import PAINT, Paint, painted_texture, read_paint, record_colours, write_paint
from .record import Record, read_record, write_record
from .sheets import blank, projected, with_edits
from .subsets import record_subset

# On the mesh: its numbers of vertices and faces as it was built, and whether they were facets.
_BUILT = "orogen_built"
_SHARP = "sharp_face"


@dataclass
class _Former:
    """The terrain's mesh before Generate."""

    terrain: bpy.types.Object
    grid: Grid
    points: np.ndarray
    layout: Layout

    @cached_property
    def counts(self) -> tuple[int, int]:
        return len(self.layout.places), len(self.layout.sizes)

    @cached_property
    def has_built_counts(self) -> bool:
        return tuple(self.terrain.data.get(_BUILT, [])[:2]) == self.counts

    @cached_property
    def is_flat(self) -> bool:
        built = self.terrain.data.get(_BUILT)
        return bool(built[2] if built else (self.layout.sizes == 3).all())

    @cached_property
    def is_lattice(self) -> bool:
        return not self.is_flat and CHUNK not in self.terrain.data.attributes

    def has_other_geometry(self) -> bool:
        """Tell whether the user has changed the topology by more than deleting."""
        grid, layout, built = self.grid, self.layout, self.terrain.data.get(_BUILT)
        if self.has_built_counts and not self.is_lattice:
            return False
        if self.is_lattice:
            return self.subset_in(lattice(*grid.axes_m(), 0, np.empty((0, 4))), grid) is None
        has_grown = bool(built) and (np.array(self.counts) > built[:2]).any()
        is_doubled = len(np.unique(place_keys(layout.places, grid))) < self.counts[0]
        return bool(has_grown or is_doubled or layout.sizes.max() > 4 - self.is_flat)

    def has_overhangs(self) -> bool:
        points = read_points(self.terrain.data)
        if np.array_equal(points[:, :2], self.points[:, :2]):
            return False
        places = places_of(points, self.grid)[self.layout.vertex_at[self.layout.fans]]
        return bool((areas(places) * areas(self.layout.triangles) < 0).any())

    def subset_in(self, land: Geometry, grid: Grid) -> Subset | None:
        """Return which of the land's vertices and faces the mesh has, or None if it has others.

        The subset is empty for a mesh that has them all, in their order.
        """
        if grid.shape != self.grid.shape or land.flat != self.is_flat:
            return None
        counts = len(land.vertices), len(land.faces) + len(land.triangles)
        is_whole = counts == self.counts
        if is_whole and land.lattice and np.array_equal(self.layout.vertex_at, land.corners):
            return {}
        found = subset_of(self.layout, Layout.of_geometry(land, grid), grid)
        is_in_order = found and is_whole and all((np.diff(e) == 1).all() for e in found.values())
        return {} if is_in_order else found


def _read_former(terrain: bpy.types.Object) -> _Former | None:
    """Return None for a mesh that has nothing to carry over. One of the user's is kept aside."""
    mesh = terrain.data
    if (grid := recorded_grid(mesh)) and mesh.polygons:
        points = made_points(mesh)
        return _Former(terrain, grid, points, Layout.of_mesh(mesh, places_of(points, grid)))
    if grid is None and mesh.vertices:
        copy = spare_copy(terrain)
        copy.data, terrain.data = mesh, copy.data
        keep_aside(copy, terrain.name, "a mesh of your own")
    return None


def _keep_what_is_lost(former: _Former, has_other_geometry: bool) -> None:
    terrain = former.terrain
    keys = terrain.data.shape_keys
    lost = {
        "shape keys": keys and len(keys.key_blocks) > 1,
        "added or remeshed geometry": has_other_geometry,
        "overhangs": not has_other_geometry and former.has_overhangs(),
    }
    if reason := " and ".join(name for name, is_lost in lost.items() if is_lost):
        keep_aside(spare_copy(terrain), terrain.name, reason)


def _build(mesh: bpy.types.Mesh, land: Geometry, grid: Grid) -> None:
    set_geometry(mesh, land)
    add_uv_map(mesh, land, grid)
    mesh[_BUILT] = [len(mesh.vertices), len(mesh.polygons), int(land.flat)]


def _plain(like: Channels, mesh: bpy.types.Mesh, uvs: np.ndarray, is_flat: bool) -> Channels:
    """Return channels as they are on a mesh without hand work."""
    elements = {
        "POINT": mesh.vertices,
        "EDGE": mesh.edges,
        "FACE": mesh.polygons,
        "CORNER": mesh.loops,
    }
    plain = {n: e._replace(values=blank(e, len(elements[e.domain]))) for n, e in like.items()}
    if like.get(UV_MAP, ())[:2] == ("FLOAT2", "CORNER"):
        plain[UV_MAP] = like[UV_MAP]._replace(values=uvs)
    plain[_SHARP].values[:] = is_flat
    return plain


def _capture(former: _Former, paint: Paint | None, record: Record, is_reshaped: bool) -> Channels:
    """Add the mesh's new hand work to the record, and return its channels."""
    mesh, layout = former.terrain.data, former.layout
    holes = record.cut if former.has_built_counts else find_holes(layout, record.cut)
    # Remeshing pulls the border in, which is no hole.
    holes = inland(holes) if is_reshaped else holes
    record.holes = with_new_holes(record.holes, record.cut, holes, layout)
    # Blender drops this attribute from a mesh that is smooth all over.
    smooth = Channel("BOOLEAN", "FACE", np.zeros((len(layout.sizes), 1), bool))
    present = {_SHARP: smooth} | read_channels(former.terrain)
    if paint:
        present[PAINT] = paint.layer
    elif earlier := next((e.channels[PAINT] for e in record.sheets if PAINT in e.channels), None):
        # The paint may be too fine to show at this resolution.
        count = len(layout.places if earlier.domain == "POINT" else layout.vertex_at)
        present[PAINT] = earlier._replace(values=blank(earlier, count))
    uvs = uvs_of(former.points, former.grid).take(layout.vertex_at, axis=0)
    if present.get(UV_MAP, ())[:2] == ("FLOAT2", "CORNER"):
        # Generated UVs are rounded, and a tenth of a pixel is no edit.
        found = present[UV_MAP].values
        uvs = np.where(abs(found - uvs) < 0.1 / former.grid.resolution, found, uvs)
    plain = _plain(present, mesh, uvs, former.is_flat)
    record.sheets = with_edits(record.sheets, layout, present, plain, holes, tolerance=1e-6)
    return present


def _rebuild(
    former: _Former, display: Display, paint: Paint | None, is_reshaped: bool, drop: Container[str]
) -> tuple[Subset, Channel | None]:
    """Build a new mesh with the hand work of the former. Return its subset and its paint."""
    terrain, land, grid = former.terrain, display.land, display.grid
    mesh, record, subset = terrain.data, read_record(terrain.data), Subset()
    present = _capture(former, paint, record, is_reshaped)
    relief = read_relief(terrain, former.grid) if find_multires(terrain) else None
    if "holes" in drop:
        record.holes = NO_HOLES
    if len(record.holes):
        whole = Layout.of_geometry(land, grid)
        if not (is_cut := faces_in_holes(whole, record.holes)).all():
            cropped, subset = whole.cropped(~is_cut)
            land = cropped_geometry(land, cropped, subset)
    terrain.shape_key_clear()
    _build(mesh, land, grid)
    edited = {name for sheet in record.sheets for name in sheet.channels}
    carried = {n: e for n, e in present.items() if n in edited or n not in (UV_MAP, _SHARP)}
    record.cut, layer = NO_HOLES, None
    if carried or subset:
        layout = Layout.of_mesh(mesh, places_of(land.vertices, grid))
        record.cut = find_holes(layout) if subset else NO_HOLES
        plain = _plain(present, mesh, uvs_of(land.vertices, grid)[layout.vertex_at], land.flat)
        channels = projected(record.sheets, layout, {name: plain[name] for name in carried})
        layer = channels.pop(PAINT, None)
        for name, channel in channels.items():
            write_channel(terrain, name, channel)
    if relief:
        resample_relief(terrain, relief, grid, record)
    else:
        record.multires, record.spared_levels = [], 0
    write_record(mesh, record)
    return subset, layer


def _update(former: _Former, display: Display, subset: Subset) -> None:
    """Rewrite Orogen's own data in a mesh that has the land's topology, or a subset of it."""
    terrain, land, layout = former.terrain, display.land, former.layout
    mesh = terrain.data
    if _BUILT not in mesh:
        mesh[_BUILT] = [len(land.vertices), len(land.faces) + len(land.triangles), int(land.flat)]
    if subset:
        land = cropped_geometry(land, layout, subset)
    relief = None
    if find_multires(terrain) and not np.array_equal(read_points(mesh), land.vertices):
        relief = read_relief(terrain, former.grid)
    terrain.shape_key_clear()
    replace_generated(terrain, land)
    if UV_MAP not in mesh.attributes:
        uvs = uvs_of(land.vertices, display.grid)[layout.vertex_at]
        write_channel(terrain, UV_MAP, Channel("FLOAT2", "CORNER", uvs))
    mesh.update()
    if relief:
        move_relief(terrain, relief, display.grid)


def _without_paint(mesh: bpy.types.Mesh) -> None:
    record = read_record(mesh)
    for sheet in record.sheets:
        sheet.channels.pop(PAINT, None)
    write_record(mesh, record)


def _carry_over(former: _Former, display: Display, drop: Container[str]) -> tuple[Subset, bytes]:
    """Return the subset of the land that the mesh has afterwards, and the texture for it."""
    terrain, grid = former.terrain, display.grid
    mesh, choices, paint = terrain.data, Choices.of(terrain), None
    subset = former.subset_in(display.land, grid)
    is_reshaped = subset is None and former.has_other_geometry()
    _keep_what_is_lost(former, is_reshaped)
    if "paint" in drop:
        _without_paint(mesh)
    else:
        sand = None if former.is_lattice else parse(palette_of(display.world).sand)
        paint = read_paint(mesh, former.layout, former.grid, sand)
    if subset is None or "holes" in drop:
        subset, layer = _rebuild(former, display, paint, is_reshaped, drop)
        paint = None
    else:
        _update(former, display, subset)
        layer = paint.layer if paint else None
    texture = display.texture
    if layer and layer.values.any():
        layout = Layout.of_mesh(mesh, places_of(read_points(mesh), grid))
        write_paint(terrain, layer, layout, paint)
        texture = painted_texture(texture, layer, layout, grid)
    choices.restore(terrain)
    is_resized = not np.allclose(former.grid.centre_m, grid.centre_m, rtol=0.02)
    if is_resized and (layer or subset or _has_hand_work(terrain)):
        add_note("The map has another size, so your work on its mesh was scaled with it")
    return subset, texture


def _has_hand_work(terrain: bpy.types.Object) -> bool:
    names = {
        e.name for e in terrain.data.attributes if e.name[0] != "." and not is_generated(e.name)
    }
    return bool(
        names - {"position", UV_MAP, _SHARP} or terrain.vertex_groups or find_multires(terrain)
    )


def show_land(terrain: bpy.types.Object, display: Display, drop: Container[str] = ()) -> Subset:
    """Make a terrain's mesh and texture show the land. `drop` may hold "paint" and "holes".

    Return the land's vertices and faces that holes leave, or an empty subset if they leave all.
    """
    if former := _read_former(terrain):
        subset, texture = _carry_over(former, display, drop)
    else:
        subset, texture = {}, display.texture
        terrain.shape_key_clear()
        _build(terrain.data, display.land, display.grid)
        write_record(terrain.data, Record())
    mesh = terrain.data
    if is_texture_edited(mesh):
        name = keep_texture(mesh)
        add_note(f"Generate cannot carry over texture paint, so the image {name} keeps that")
    set_texture(mesh, texture)
    record_colours(terrain)
    record_surface(mesh, read_points(mesh), display.grid)
    record_subset(mesh, subset, display.land)
    return subset
