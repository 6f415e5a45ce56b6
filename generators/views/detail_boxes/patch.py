"""One mesh for all of a terrain's Detail Boxes, and one for the fresh water on it.

Each vertex is anchored to a triangle of the terrain's own vertices, so that the patch follows
sculpting and its rim lies exactly on the terrain. With barycentric weights b:

    coarse = sum(b * the terrain's values)
    value  = coarse + fade * (fine - coarse)

`fade` rises from 0 on the rim to 1 one block further in.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...algorithms.mesh.blocks import block_quads
from ...algorithms.mesh.geometry import Geometry
from ...algorithms.mesh.raycast import heights_on
from ...algorithms.mesh.render_mesh import compact_indices, triangles_of
from ...core.grid import Grid
from ...core.srgb import to_linear
from ...pipeline.box import zoomed
from ...pipeline.coarsening import any_tile
from ...pipeline.world import World
from ...schema.water import Water
from ..cave_waters import WaterPatch
from ..chunks import stitch
from ..land import attribute_fields, attribute_name
from ..materials import material_maps
from ..ribbons import Surface, ribbons
from ..streams import UNDER_SEA_M, Streams
from ..waters import water_geometry
from .layout import Layout
from .plan import RIM, Area, Blocks, DetailBox, Plan, plan_boxes

# Point attributes: the indices and weights of the anchors, the height and the colour less the
# terrain's, 1 where no plant may stand, and 1 on the vertices that are welded to the terrain.
ANCHORS, WEIGHTS, RISE, TINT, BARREN, SEAM = (
    attribute_name(name, "detail")
    for name in ("anchors", "weights", "rise", "tint", "barren", "seam")
)
# A face attribute: 1 on the rim, and 2 within it.
PART = attribute_name("part", "detail")
_KIND, _LEVEL, _DEPTH = map(attribute_name, ("water_kind", "water_level", "water_depth"))

# Arrays with a row for each of some vertices: attributes, `height` and `colour`.
_Values = dict[str, np.ndarray]


class Patch(NamedTuple):
    land: Geometry | None
    water: Geometry | None
    # The terrain's faces that `land` replaces, and how many vertices and faces the terrain has.
    replaced: np.ndarray
    counts: tuple[int, int]
    # What became of each box, for the user.
    notes: list[str]

    @staticmethod
    def empty(notes: list[str]) -> "Patch":
        return Patch(None, None, np.empty(0, int), (0, 0), notes)


def _values(
    base: World, grid: Grid, span: tuple[range, range], at: tuple[np.ndarray, ...]
) -> _Values:
    """Make a tile, and return its values at some rows and columns of its own."""
    maps = {**any_tile(base, grid, *span), "mesh.vertices": base.arrays["mesh.vertices"]}
    maps |= material_maps(base, grid, *span, maps)
    own = replace(grid.closed(), rows=len(span[0]), columns=len(span[1]))
    found = attribute_fields(World(base.recipe, own, maps, {}), at)
    for name in (each for each in base.species if all(base.abundance(each))):
        found[attribute_name(name, "abundance")] = maps[f"abundance.{name}"][at]
    return found | {"height": maps["height"][at], "colour": to_linear(maps["colour"][at])}


def _merged(parts: list[tuple[np.ndarray, _Values]]) -> tuple[np.ndarray, _Values]:
    """Join vertices by their keys, in ascending order. Of two with one key, the later counts."""
    every = np.concatenate([keys for keys, _ in parts])
    keys, last = np.unique(every[::-1], return_index=True)
    chosen, merged = len(every) - 1 - last, {}
    for name, like in {n: each for _, values in parts for n, each in values.items()}.items():
        blank = np.zeros(like.shape[1:], like.dtype)
        own = (v.get(name, np.broadcast_to(blank, (len(k), *blank.shape))) for k, v in parts)
        merged[name] = np.concatenate(list(own))[chosen]
    return keys, merged


def _terrain_vertices(
    base: World, grid: Grid, layout: Layout, area: Area
) -> tuple[np.ndarray, _Values]:
    """Return the samples and values of the terrain's vertices under a box and its rim."""
    (rows, columns), (row, column) = area.outer, np.divmod(layout.samples, grid.closed().columns)
    own = (row >= rows[0]) & (row < rows.stop) & (column >= columns[0]) & (column < columns.stop)
    at = row[own] - rows[0], column[own] - columns[0]
    return layout.samples[own], _values(base, grid, area.outer, at)


def _block_of_each_cell(blocks: Blocks, rows: range, columns: range) -> np.ndarray:
    """Return the index of the block over each cell among some samples, or -1."""
    found = np.full((len(rows) - 1, len(columns) - 1), -1)
    near = np.flatnonzero(blocks.overlapping(rows[0], columns[0], rows[-1], columns[-1]))
    south, west, north, east = blocks.take(near)
    for up, across in np.ndindex((north - south).max(), (east - west).max()):
        row, column = np.minimum(south + up, north - 1), np.minimum(west + across, east - 1)
        row, column = row - rows[0], column - columns[0]
        on = (row >= 0) & (row < len(found)) & (column >= 0) & (column < found.shape[1])
        found[row[on], column[on]] = near[on]
    return found


def _fine_quads(
    base: World, grid: Grid, plan: Plan, number: int
) -> tuple[np.ndarray, tuple[np.ndarray, _Values]]:
    """Return one box's quads and vertices, by their flat indices at the deepest zoom of all."""
    zoom, inner, _ = plan.areas[number]
    deepest, fine = plan.areas[-1].zoom, zoomed(grid, zoom)
    rows, columns = (range(each[0] << zoom, (each[-1] << zoom) + 1) for each in inner)
    blocks = _block_of_each_cell(plan.blocks, *inner).repeat(1 << zoom, 0).repeat(1 << zoom, 1)
    own = (blocks >= 0) & (plan.owners[blocks] == number)
    used, quads = compact_indices(block_quads(Grid(len(rows), len(columns), fine.cell_m), own))
    row, column = np.divmod(used.astype(np.int64), len(columns))
    values = _values(base, fine, (rows, columns), (row, column))
    values["block"] = np.empty(len(used), int)
    values["block"][quads] = blocks[own][:, None]
    keys = (row + rows[0]) * zoomed(grid, deepest).closed().columns + column + columns[0]
    keys <<= deepest - zoom
    return keys[quads], (keys, values)


def _anchors(blocks: Blocks, grid: Grid, y: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return three samples and their weights for a place, in cells, on each block."""
    v = (y - blocks.south) / (blocks.north - blocks.south)
    u = (x - blocks.west) / (blocks.east - blocks.west)
    south_west, south_east, north_east, north_west = blocks.corners(grid).T
    samples = np.c_[south_west, np.where(u > v, south_east, north_west), north_east]
    return samples, np.c_[1 - np.maximum(u, v), abs(u - v), np.minimum(u, v)].astype(np.float32)


def _mix(values: np.ndarray, anchors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("nk,nk...->n...", weights, values[anchors])


def _fade_in(
    values: _Values, terrain: _Values, anchors: np.ndarray, weights: np.ndarray, fade: np.ndarray
) -> None:
    """Blend fine `values` with the terrain's, in place."""
    own = np.flatnonzero(fade < 1)
    anchors, weights, share = anchors[own], weights[own], fade[own]
    nearest = anchors[np.arange(len(own)), weights.argmax(axis=1)]
    for name, fine in values.items():
        coarse = terrain.get(name, np.zeros((len(terrain["height"]), *fine.shape[1:]), fine.dtype))
        if fine.dtype.kind == "f":
            coarse = _mix(coarse, anchors, weights)
            fine[own] = coarse + ((fine[own] - coarse).T * share).T
        else:
            fine[own] = np.where(share > 0.5, fine[own], coarse[nearest])


def _wide_water(
    streams: Streams, places: np.ndarray, quads: np.ndarray, values: _Values, kind: np.ndarray
) -> Iterator[WaterPatch]:
    depth, is_ribbon = values[_LEVEL] - values["height"], kind == Water.RIVER
    is_ribbon[is_ribbon] = streams.is_ribbon(places[is_ribbon])
    if not len(quads := quads[((kind > Water.SEA) & (depth > 0) & ~is_ribbon)[quads].any(axis=1)]):
        return
    used, faces = compact_indices(quads)
    depth = np.where(is_ribbon, np.float32(-UNDER_SEA_M), depth)[used]
    level = np.where(is_ribbon[used], values["height"][used] + depth, values[_LEVEL][used])
    level -= np.float32(UNDER_SEA_M) * (kind[used] == Water.SEA)
    vertices, flowing = np.c_[places[used], level], (kind[quads] == Water.RIVER).any(axis=1)
    yield vertices, faces, depth, streams.currents_on(vertices, faces[flowing], depth)


def _water(
    streams: Streams, places: np.ndarray, quads: np.ndarray, values: _Values, kind: np.ndarray
) -> Geometry | None:
    """Return the fresh water on the fine `quads`."""
    triangles, middle = triangles_of(quads), streams.world.grid.centre_m[:2]

    def surface(name: str) -> Surface:
        vertices = np.c_[places + middle, values[name]]
        return lambda x, y: heights_on(vertices, triangles, np.c_[x, y])

    narrow = ribbons(streams, surface("height"), surface(_LEVEL))
    sheets = [*_wide_water(streams, places, quads, values, kind), *narrow]
    return water_geometry(streams.world, sheets)


def patch_of(
    base: World, grid: Grid, layout: Layout, boxes: Sequence[DetailBox], budget: int
) -> Patch:
    """Return the patch for a terrain that shows `base` on `grid`, one period of its map."""
    closed = grid.closed()
    plan = plan_boxes(base, closed, layout, boxes, budget)
    if not plan.areas:
        return Patch.empty(plan.notes)
    finest = zoomed(grid, deepest := plan.areas[-1].zoom).closed()

    def keys_of(samples: np.ndarray) -> np.ndarray:
        return (samples // closed.columns * finest.columns + samples % closed.columns) << deepest

    samples, terrain = _merged([_terrain_vertices(base, grid, layout, e) for e in plan.areas])
    numbers = np.unique(plan.owners[plan.owners != RIM])
    fine_quads, parts = zip(*(_fine_quads(base, grid, plan, n) for n in numbers), strict=True)
    keys, values = _merged([(keys_of(samples), terrain), *parts])
    corners = plan.blocks.corners(closed)
    rim = corners[plan.owners == RIM]
    quads = np.searchsorted(keys, np.concatenate([keys_of(rim), *fine_quads]))
    triangles, cut = stitch(quads, keys, finest)
    part = np.where(np.arange(len(quads)) < len(rim), 1, 2)

    y, x = (each / 2**deepest for each in np.divmod(keys, finest.columns))
    blocks = values.pop("block")
    anchors, weights = _anchors(plan.blocks.take(blocks), closed, y, x)
    own = np.searchsorted(keys, keys_of(samples))
    anchors[own], weights[own] = samples[:, None], (1, 0, 0)
    anchors = np.searchsorted(samples, anchors)
    on_rim = np.isin(samples, rim)
    fade = 1 - _mix(on_rim.astype(np.float32), anchors, weights)
    height, colour = (_mix(terrain[name], anchors, weights) for name in ("height", "colour"))
    if (sea_m := base.sea_level_m) is not None:
        # The sea's mesh covers only the blocks that it touches, so no cove may reach beyond those.
        is_sea = terrain[_KIND][np.searchsorted(samples, corners)] == Water.SEA
        beyond = (values[_KIND] == Water.SEA) & ~is_sea.any(axis=1)[blocks]
        room = (height - sea_m).clip(0) / (height - values["height"]).clip(1e-3)
        fade[beyond] = np.minimum(fade, room / 2)[beyond]
    # Near the rim, water lies wherever the blended level is above the blended ground.
    kind = np.maximum(values[_KIND], terrain[_KIND][anchors].max(axis=1) * (fade < 1))
    _fade_in(values, terrain, anchors, weights, fade)

    places = (np.c_[x, y] * closed.cell_m - closed.centre_m[:2]).astype(np.float32)
    water = _water(Streams(base, finest.cell_m), places, quads[len(rim) :], values, kind)
    is_steep = values[attribute_name("slope")] > base.recipe["scatter.slope_degrees"]
    values[SEAM] = np.zeros(len(keys), np.uint8)
    values[SEAM][own] = 1
    values |= {
        ANCHORS: np.searchsorted(layout.samples, samples)[anchors].astype(np.float32),
        WEIGHTS: weights,
        RISE: values["height"] - height,
        TINT: (values["colour"] - colour)[:, :3],
        BARREN: ((is_steep | (values[_DEPTH] > 0)) & (fade > 0)).view(np.uint8),
    }
    whole = np.delete(np.arange(len(quads)), cut)
    used, loops = compact_indices(np.r_[quads[whole].ravel(), triangles.ravel()])
    land = Geometry(
        np.c_[places, values.pop("height")][used],
        loops[: 4 * len(whole)].reshape(-1, 4),
        values.pop("colour")[used],
        attributes={name: each[used] for name, each in values.items()},
        face_numbers={PART: part[np.r_[whole, cut]]},
        triangles=loops[4 * len(whole) :].reshape(-1, 3),
    )
    return Patch(land, water, plan.faces, (len(layout.samples), len(layout.corners)), plan.notes)
