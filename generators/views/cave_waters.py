"""Water below the heightfield: the sea in sea caves, and streams in caves and slots."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.geometry import lattice_quads
from ..algorithms.mesh.surface import surface_of
from ..algorithms.mesh.top_view import top_view
from ..algorithms.planar.polylines import arc_lengths, resample
from ..caves.surface import ground_at
from ..caves.zone_map import FLOOR_RISE_M
from ..core.grid import smoothstep
from ..pipeline.world import World
from ..schema.caves import CHANGE, PASSAGES, TRIANGLES, VERTICES, Passage
from ..schema.play_tables import places_of

# Vertices in metres from the map's centre, quads, and each vertex's depth (m) and current (m/s).
WaterPatch = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# The offsets of the vertices across a stream, in half-widths. The outermost lie under its banks.
_ACROSS = np.array([1.7, 0.8, 0, -0.8, -1.7])
# The depth at which the water's material starts to fade out, and how far edges sink into banks.
_FRAY_M, _UNDER_M = 0.04, 0.05


def sea_bed(world: World) -> np.ndarray:
    """Return the heightfield, lowered to any carved floor that lies below sea level."""
    height, arrays = world.arrays["height"][:, :], world.arrays
    if VERTICES not in arrays:
        return height
    vertices, triangles = arrays[VERTICES], arrays[TRIANGLES]
    cut = (arrays[CHANGE] > 0) & (vertices[:, 2] < world.sea_level_m)
    # Mirror the mesh in z, so that the view from above finds its lowest surface.
    upturned = (vertices - world.grid.centre_m) * [1, 1, -1]
    bed = np.fmin(height, -top_view(upturned, triangles[cut[triangles].any(axis=1)], world.grid))
    # A narrow cave may lie between the samples.
    nearest = np.rint(vertices[cut, 1::-1] / world.cell_m).astype(int)
    np.minimum.at(bed, tuple(nearest.clip(0, np.subtract(bed.shape, 1)).T), vertices[cut, 2])
    return bed


def cave_streams(world: World) -> Iterator[WaterPatch]:
    """Yield a ribbon of water along each passage that has a stream."""
    for row, points in zip(PASSAGES.read(world.arrays), PASSAGES.lines(world.arrays), strict=True):
        if not row.water_m:
            continue
        if row.kind == Passage.CAVE:
            points = points[max(int(row.first) - 2, 0) : int(row.last) + 2]
        # A box may hold only the end of a passage.
        if len(points) < 2:
            continue
        line, z = places_of(points), points[:, 2]
        along, ahead = arc_lengths(line), np.gradient(line)
        ahead, fall = ahead / abs(ahead), -np.gradient(z, along)
        half_m = row.width_m / 2 * np.sqrt(row.water_m / FLOOR_RISE_M)
        # Taper the depth at both ends, so that the stream seems to seep from and into the gravel.
        water_m = row.water_m * smoothstep(-1, 5, np.minimum(along, along[-1] - along))
        places = (line[:, None] + 1j * ahead[:, None] * half_m * _ACROSS).ravel()
        surface = (z + water_m).repeat(len(_ACROSS))
        # Where it runs in the open, its banks may be lower than its water.
        edge = np.tile(abs(_ACROSS) > 1, len(line))
        banks = ground_at(places[edge], surface_of(world.grid, world.arrays), world.arrays)
        # Inside a sharp bend, an edge reaches over the bed of the next reach.
        dense, floor = resample(line, 1, z)
        _, nearest = KDTree(np.c_[dense.real, dense.imag]).query(
            np.c_[places[edge].real, places[edge].imag]
        )
        banks = np.minimum(banks, floor[nearest] - 2 * _UNDER_M)
        surface[edge] = np.minimum(surface[edge], banks) - _UNDER_M
        depth = (water_m[:, None] - row.water_m * _ACROSS**2).ravel() + _FRAY_M
        current = np.c_[ahead.real, ahead.imag, -fall] * (0.5 + 1.5 * fall.clip(0, 1.3))[:, None]
        yield (
            (np.c_[places.real, places.imag, surface] - world.grid.centre_m).astype(np.float32),
            lattice_quads(len(line), len(_ACROSS)),
            depth.astype(np.float32),
            current.repeat(len(_ACROSS), axis=0).astype(np.float32),
        )
