"""The rest of the world around a box, as the backdrop of a render.

It is one mesh of concentric rectangles. The first is the box's edge, and their spacing grows with
the distance, so they are about evenly fine in a picture. Positions count from the box's middle.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..algorithms.mesh.geometry import Geometry, lattice_quads
from ..algorithms.mesh.raycast import heights_on
from ..algorithms.mesh.render_mesh import compact_indices, triangles_of
from ..algorithms.mesh.surface import Lattice
from ..caves.surface import ground_at, sample_bilinear
from ..core.grid import sample, smoothstep
from ..core.srgb import to_linear
from ..pipeline.world import World
from ..schema.caves import CARVED, VERTICES
from ..schema.water import Water
from .cave_waters import WaterPatch
from .display import Display, instances_of
from .land import SHADED, attribute_fields, attribute_name
from .materials import WEIGHTS, with_materials
from .pavement import pavement_around
from .ribbons import ribbons
from .road_materials import road_attributes
from .streams import Streams
from .waters import HORIZON, open_sides, sea_maps, sea_surface, water_geometry

# The fewest and the most vertices along a side of a ring.
_ALONG = 192, 448
# Two rings are at most this share of their distance from the box apart.
_GROWTH = 0.025
# How far the land reaches, in sizes of the whole map.
_REACH = 3
# The box's own heights give way to the base's over this many of the base's cells.
_BLEND_CELLS = 4
_UNDER_BANK_M = 0.05


def _rings(box: World) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each vertex's x and y, its ring's distance from the box, and the quads.

    A skirt runs from the box's edge down under it, to close any crack. It has vertices of its own,
    or it would bend the shading of the land.
    """
    base, half = box.base, box.grid.centre_m[:2].astype(float)
    along = int(np.clip(box.grid.size_m / base.cell_m, *_ALONG))
    away, least_m = [-box.cell_m / 2, 0.0, 0.0], max(box.grid.size_m / along, base.cell_m / 4)
    while away[-1] < _REACH * base.grid.size_m:
        away.append(away[-1] + max(least_m, _GROWTH * away[-1]))
    away.append(HORIZON * base.grid.size_m)
    side = 1 + 1j * np.linspace(-1, 1, along, endpoint=False)
    # Clockwise, so that the quads face up.
    square = np.concatenate([side * turn for turn in (1, 1j, -1, -1j)]).conj()
    places = np.c_[square.real, square.imag] * (half + np.array(away)[:, None, None])
    count = len(square)
    ring, step = np.divmod(lattice_quads(len(away), count + 1), count + 1)
    quads = (ring * count + step % count)[ring[:, 0] != 1]
    return places.reshape(-1, 2), np.repeat(away, count), quads


def _on_base(box: World, places: np.ndarray) -> np.ndarray:
    """Return places from the base's corner. Past its edge it repeats, is mirrored, or stays sea."""
    base = box.base
    found = places + box.grid.centre_m[:2] + np.subtract(box.origin_m, base.origin_m)
    is_open = open_sides(base.arrays["height"], base.sea_level_m)[::-1]
    for axis, side_m in enumerate((base.grid.width_m, base.grid.length_m)):
        (low, high), along = is_open[axis], found[:, axis]
        if base.period.wrap[1 - axis]:
            along %= side_m
            continue
        if low or high:
            along = along.clip(0 if low else -side_m, side_m if high else 2 * side_m)
        found[:, axis] = side_m - abs(along % (2 * side_m) - side_m)
    return found


def _as_carved(base: World) -> World:
    """Return the base with its caves as they are seen from above: lower land, of bare rock."""
    if CARVED not in (arrays := base.arrays):
        return base
    height, (row, column) = arrays["height"].copy(), np.nonzero(arrays[CARVED])
    places = (column + 1j * row) * base.cell_m
    height[row, column] = ground_at(places, Lattice(arrays["height"], base.cell_m), arrays)
    bare = ndimage.maximum_filter(arrays["height"] - height > base.cell_m, 3)
    maps = {
        "height": height,
        "rock": np.maximum(arrays["rock"], bare),
        "colour": np.where(bare[..., None], arrays["surface.stone"], arrays["colour"]),
    }
    return replace(base, arrays={**arrays, **maps})


def _heights(box: World, places: np.ndarray, away_m: np.ndarray) -> np.ndarray:
    base, half = box.base, box.grid.centre_m[:2]
    near = away_m < _BLEND_CELLS * base.cell_m
    edge = places[near].clip(-half, half)
    cells = _on_base(box, np.r_[places, edge]).T[::-1] / base.cell_m
    found = ndimage.map_coordinates(base.arrays["height"], cells, order=3, mode="mirror")
    z, on_edge = np.split(found, [len(places)])
    own = ground_at((edge + half) @ [1, 1j], Lattice(box.arrays["height"], box.cell_m), box.arrays)
    z[near] += (own - on_edge) * smoothstep(_BLEND_CELLS * base.cell_m, 0, away_m[near])
    # The skirt also closes the end of any cave that the box cuts.
    floors = box.arrays[VERTICES][:, 2] if VERTICES in box.arrays else ()
    z[away_m < 0] = np.min(floors, initial=box.arrays["height"].min()) - box.cell_m
    return z


def _attributes(base: World, at: np.ndarray) -> dict[str, np.ndarray]:
    """Interpolate what the ground's material and the nearby plants read."""
    cells = at[:, ::-1] / base.cell_m
    first = cells.astype(int).clip(0, np.subtract(base.grid.shape, 2))
    found: dict[str, np.ndarray] = {}
    for step in np.ndindex(2, 2):
        share = (1 - abs(cells - first - step)).prod(axis=1).astype(np.float32)
        samples = tuple((first + step).T)
        corner = {n: each for n, each in attribute_fields(base, samples).items() if n in SHADED}
        for species in (each for each in base.species if all(base.abundance(each))):
            values = base.arrays[f"abundance.{species}"][samples]
            corner[attribute_name(species, "abundance")] = values
        for name, values in corner.items():
            found[name] = found.get(name, 0) + (values.T * share).T
    return found


def _sea(base: World, land: Geometry, at: np.ndarray, quads: np.ndarray) -> Geometry | None:
    if base.sea_level_m is None:
        return None
    depth = base.sea_level_m - land.vertices[:, 2]
    if "inland" in base.arrays:
        depth[sample(base.arrays["inland"], base.grid, *at.T) > 0] = -1
    if not len(quads := quads[(depth[quads] > 0).any(axis=1)]):
        return None
    used, faces = compact_indices(quads)
    shore, exposure = sea_maps(base, at[used])
    return sea_surface(base, land.vertices[used, :2], faces, depth[used], shore, exposure)


def _wide_water(
    base: World, streams: Streams, land: Geometry, at: np.ndarray, quads: np.ndarray
) -> Iterator[WaterPatch]:
    kind, centred = sample(base.arrays["water_kind"], base.grid, *at.T), at - base.grid.centre_m[:2]
    kind[kind == Water.RIVER] *= ~streams.is_ribbon(centred[kind == Water.RIVER])
    if not (is_wet := (kind[quads] > Water.SEA).any(axis=1)).any():
        return
    quads, dry = quads[is_wet], quads[~is_wet]
    used, faces = compact_indices(quads)
    vertices, at, kind = land.vertices[used], at[used], kind[used]
    level, ground = (
        sample_bilinear(base.arrays["water_level"], base.grid, at),
        vertices[:, 2].copy(),
    )
    # The outermost vertices lie under the banks, however coarse the mesh is.
    is_outer = np.isin(used, dry)
    vertices[:, 2] = np.where(is_outer, np.minimum(level, ground - _UNDER_BANK_M), level)
    current = streams.currents_at(centred[used]) * (kind == Water.RIVER)[:, None]
    yield vertices, faces, vertices[:, 2] - ground, current


def _narrow_water(box: World, streams: Streams, land: Geometry) -> Iterator[WaterPatch]:
    """Yield the base's narrow streams, laid on `land`, which has a hole for the box."""
    base, half, triangles = box.base, box.grid.centre_m[:2], triangles_of(land.faces)
    middle = half + np.subtract(box.origin_m, base.origin_m)

    def placed(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.column_stack(base.period.shortest(x - middle[0], y - middle[1]))

    def ground(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return heights_on(land.vertices, triangles, placed(x, y))

    for vertices, quads, depth, current in ribbons(streams, ground):
        vertices[:, :2] = placed(*(vertices[:, :2] + base.grid.centre_m[:2]).T)
        # On a map that wraps, a quad may straddle the edge that is opposite the box.
        is_whole = (np.ptp(vertices[quads, :2], axis=1) < base.grid.centre_m[:2]).all(axis=1)
        used, faces = compact_indices(quads[is_whole])
        if len(used):
            yield vertices[used], faces, depth[used], current[used]


def _fresh_water(box: World, land: Geometry, at: np.ndarray, quads: np.ndarray) -> Geometry | None:
    streams = Streams(base := box.base)
    sheets = [*_wide_water(base, streams, land, at, quads), *_narrow_water(box, streams, land)]
    return water_geometry(base, sheets)


def _stood(box: World, land: Geometry, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return which of the base's plants are outside the box, and those, stood on `land`."""
    base, half, rows = box.base, box.grid.centre_m[:2], rows.copy()
    offsets = rows[:, :2] - half - np.subtract(box.origin_m, base.origin_m)
    rows[:, :2] = np.column_stack(base.period.shortest(*offsets.T))
    rows[:, 2] = heights_on(land.vertices, triangles_of(land.faces), rows)
    outside = (abs(rows[:, :2]) > half).any(axis=1) & np.isfinite(rows[:, 2])
    return outside, rows[outside]


def environs_of(box: World) -> Display:
    """Return the base's land, water and plants around a box of smooth land."""
    box = replace(box, refined_from=(base := with_materials(_as_carved(box.base))))
    places, away_m, quads = _rings(box)
    at = _on_base(box, places)
    colours = to_linear(np.rint(sample_bilinear(base.arrays["colour"], base.grid, at)).astype("u1"))
    vertices = np.c_[places, _heights(box, places, away_m)].astype(np.float32)
    land = Geometry(vertices, quads, colours, attributes=_attributes(base, at))
    if WEIGHTS[0] in land.attributes:
        # These colours are interpolated in sRGB, which must not pass for paint.
        land.attributes[WEIGHTS[0]][:, 0] = colours[:, :3].sum(axis=1)
    outer, stands = quads[(away_m[quads] >= 0).all(axis=1)], instances_of(base)
    for species, rows in base.scatter.items():
        if species in stands and len(rows):
            outside, rows = _stood(box, land, rows)
            stands[species] = stands[species]._replace(
                rows=rows, soil=stands[species].soil[outside]
            )
    kept = {name: base.arrays[name] for name in ("abundance.table", "mesh.vertices")}
    waters = _sea(base, land, at, outer), _fresh_water(box, land, at, outer)
    shown = Display(replace(base, arrays=kept), land, base.grid, b"", *waters, stands, None, {})
    roads = pavement_around(box, land)
    return replace(shown, pavement=roads, pavement_attributes=road_attributes(box, roads))
