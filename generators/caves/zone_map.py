"""2D maps of a zone, and the passages that are planned on them before any voxel is carved."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.polylines import resample
from ..core import portable
from ..schema.caves import Passage
from .frame import Frame
from .hollowing import OPEN_M, Cut
from .joints import outline_in_blocks
from .stone import Stone

# How far a passage's parabolic floor rises from its centreline to its walls.
FLOOR_RISE_M = 0.7
# Coarser columns than this cannot show a sea cave or a stack, so none is planned. Those are counted
# by the metre of coast, and a huge zone would have hundreds of thousands.
COARSEST_CELL_M = 16
# The master joints, which bound headlands and bays, lie so many joints apart.
_MASTER_JOINTS = 3
# As shares of a bedded passage's half width: its reach in hard beds, and in soft ones.
_IN_HARD, _IN_SOFT = 0.55, 1.6


@dataclass
class ZoneMap:
    """Maps [y, x] over a zone's coarse columns. Points are x + iy, in world metres."""

    corner: complex
    cell_m: float
    # The terrain's height. Planning lowers it where a cliff retreats.
    top: np.ndarray
    # The distance to the zone's edge, to built ground, and to the nearest of the edge and the
    # protective margins around built ground and fresh water.
    edge_m: np.ndarray
    unbuilt_m: np.ndarray
    free_m: np.ndarray
    # The height below which nothing is carved.
    bottom: np.ndarray
    # What to add to a height to get its level in the beds of `stone`.
    strata_offset: np.ndarray
    stone: Stone
    sea_m: float | None
    seed: int
    random: np.random.Generator = field(init=False)
    # True where a planned landform has reserved the ground.
    reserved: np.ndarray = field(init=False)
    # How fully walls break into blocks, from 0 to 1. It is less where they lie on a master joint.
    breaking: np.ndarray = field(init=False)
    places: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        y, x = np.indices(self.top.shape, sparse=True)
        self.places = self.corner + self.cell_m * (x + 1j * y)
        self.reserved = np.zeros(self.top.shape, bool)
        self.breaking = np.ones(self.top.shape)
        # Noise maps draw their seeds from a separate generator. The number of other draws depends
        # on the resolution, and would change them.
        self.random, self._patterns = (np.random.default_rng([self.seed, n]) for n in (0, 1))

    def at(self, values: np.ndarray, places: Any) -> np.ndarray:
        """Sample a map at points: bilinearly, or by nearest neighbour if it is boolean."""
        cells = (np.atleast_1d(places) - self.corner) / self.cell_m
        order = int(values.dtype != bool)
        return ndimage.map_coordinates(
            values, [cells.imag, cells.real], order=order, mode="nearest"
        )

    def blurred(self, values: np.ndarray, radius_m: float) -> np.ndarray:
        """Approximate a Gaussian blur of standard deviation `radius_m` by two box filters."""
        side = 2 * round(1.2 * radius_m / self.cell_m) + 1
        return ndimage.uniform_filter(ndimage.uniform_filter(values.astype(np.float32), side), side)

    def highest(self, reach_m: float) -> np.ndarray:
        """Return the greatest height in a square that extends `reach_m` from each column."""
        return ndimage.maximum_filter(self.top, 2 * round(reach_m / self.cell_m) + 1)

    def noise(self, scale_m: float, octaves: int = 2) -> np.ndarray:
        """Return a map of simplex noise, with a new seed on each call."""
        seed = int(self._patterns.integers(2**31))
        return simplex(self.places.real[:1], self.places.imag[:, :1], seed, scale_m, octaves)

    def noise_along(self, along_m: np.ndarray, scale_m: float) -> np.ndarray:
        """Return simplex noise at distances along a line, with a new seed on each call."""
        seed = int(self.random.integers(2**31))
        return simplex(along_m, np.zeros((1, 1)), seed, scale_m, 2)[0]

    def choose(self, weights: np.ndarray, count: int) -> np.ndarray:
        """Draw flat indices with replacement, in proportion to `weights`. Empty if all are 0."""
        running = weights.astype(float).cumsum()
        picks = running.searchsorted(running[-1] * self.random.random(count))
        return picks if running[-1] > 0 else picks[:0]

    def window(self, place: complex, reach_m: float) -> tuple[slice, slice]:
        """Return the rows and columns of the square that extends `reach_m` from a point."""
        cell, reach = (place - self.corner) / self.cell_m, reach_m / self.cell_m
        rows, columns = (
            slice(max(int(each - reach), 0), max(int(each + reach) + 2, 0))
            for each in (cell.imag, cell.real)
        )
        return rows, columns

    def in_blocks(self, signed_m: np.ndarray) -> np.ndarray:
        """Redraw the outline of a map of signed distances along the master joints."""
        joints = self.stone.joints
        joints = joints._replace(spacing_m=_MASTER_JOINTS * joints.spacing_m)
        near_m = outline_in_blocks(joints, signed_m.astype(float), self.corner, self.cell_m)
        far_m = distance_m(near_m > 0, self.cell_m) + distance_m(near_m <= 0, self.cell_m)
        # Distances between columns are only good to half of one, so keep the exact ones nearby.
        exact_m = np.minimum(abs(near_m), far_m)
        blocky_m = np.copysign(
            np.where(far_m > 2.5 * self.cell_m, far_m - self.cell_m / 2, exact_m), near_m
        )
        return blocky_m.clip(-1e3, 1e3)

    def reserve(self, line: np.ndarray, reach_m: float) -> None:
        """Mark the columns within `reach_m` of a polyline as reserved."""
        self.reserved[
            columns_near_line(self.corner, self.cell_m, self.top.shape, line, reach_m)[0]
        ] = True


def upsample_2x(values: np.ndarray) -> np.ndarray:
    """Upsample a map linearly from the coarse columns to the fine ones."""
    for _ in range(2):
        values = values.repeat(2, axis=0)
        values[1:-1:2] = (values[:-2:2] + values[2::2]) / 2
        values = values.T
    return np.ascontiguousarray(values)


def distance_m(inside: np.ndarray, cell_m: float) -> np.ndarray:
    """Return each column's distance to the nearest one outside a mask, or 1e6 if there is none."""
    if inside.all():
        return np.full(inside.shape, 1e6, np.float32)
    return (ndimage.distance_transform_edt(inside) * cell_m).astype(np.float32)


def columns_near_line(
    corner: complex, cell_m: float, shape: tuple[int, ...], line: np.ndarray, reach_m: float
) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
    """Return the columns within `reach_m` of a polyline, in coordinates that follow the line.

    The results are their (y, x) indices, their signed distances in metres (positive to the left),
    and their positions along the line as fractional indices of its points.
    """
    dense, numbers = resample((line - corner) / cell_m, 1, np.arange(len(line)))
    reach, points = reach_m / cell_m, np.c_[dense.imag, dense.real]
    first = np.floor(points.min(axis=0) - reach).clip(0, shape).astype(int)
    last = np.ceil(points.max(axis=0) + reach + 1).clip(0, shape).astype(int)
    cells = np.mgrid[first[0] : last[0], first[1] : last[1]].reshape(2, -1).T
    away, nearest = KDTree(points).query(cells, distance_upper_bound=reach)
    cells, nearest = cells[np.isfinite(away)], nearest[np.isfinite(away)]
    offsets = cells[:, 1] + 1j * cells[:, 0] - dense[nearest]
    steps = offsets / np.gradient(dense)[nearest]
    offset_m = np.copysign(portable.absolute(offsets), steps.imag) * cell_m
    along = np.interp(nearest + steps.real.clip(-0.5, 0.5), np.arange(len(dense)), numbers)
    return tuple(cells.T), offset_m, along


@dataclass(frozen=True)
class CaveCourse:
    """A planned passage: a centreline of x + iy, and a cross-section at each of its points.

    `floor` is an elevation, and `height` is measured from it. Lengths are in metres.
    """

    kind: Passage
    line: np.ndarray
    floor: np.ndarray
    half_width: np.ndarray
    height: np.ndarray
    # The share of the height that has vertical walls. The vault takes the rest.
    upright: float = 0.2
    # See `Cut` for these three.
    rough: float = 0
    sway: float = 0
    flare: float = 0
    # The depth of the stream on the centreline, or 0 if the passage is dry.
    water_m: float = 0
    # Whether it is a narrow rift that opens out in each soft bed.
    is_bedded: bool = False
    # The level of the bedding plane that is its roof, if it has one.
    roof_level_m: float = OPEN_M

    def cut(
        self,
        frame: Frame,
        shape: tuple[int, ...],
        tread: bool = False,
        dish_m: float = FLOOR_RISE_M,
    ) -> Cut:
        """Return the cross-sections for a volume whose columns have this `shape`.

        With `tread`, holes in the floor are filled. `dish_m` is the floor's rise to the walls.
        """
        widest_m = float(self.half_width.max())
        if self.is_bedded:
            widest_m = 1.7 * (widest_m + (_IN_SOFT - 1) * float(self.half_width.min()))
        widest_m += 2 * (self.rough + self.sway) + 3 * frame.voxel
        widest_m += self.flare * float(self.height.max())
        corner = complex(frame.x, frame.y)
        columns, offset, along = columns_near_line(corner, frame.voxel, shape, self.line, widest_m)
        floor, half_width, height = (
            np.interp(along, np.arange(len(self.line)), each)
            for each in (self.floor, self.half_width, self.height)
        )
        springline, rise = floor + self.upright * height, (1 - self.upright) * height
        floor = floor + dish_m * (offset / half_width).clip(-1.3, 1.3) ** 2
        sizes = self.rough, self.sway, self.flare, tread * (half_width + frame.voxel)
        cut = Cut(columns, offset, half_width, floor, springline, rise, *sizes)
        if self.is_bedded:
            rift = np.maximum(_IN_HARD * half_width, np.minimum(half_width, 1.2 * frame.voxel))
            # A chamber is wide already, so it gains no more than the narrowest reach does.
            bedded = half_width + (_IN_SOFT - 1) * float(self.half_width.min())
            return replace(cut, half_width=rift, bedded=bedded)
        if self.roof_level_m < OPEN_M:
            # The vault would rise higher, but ends at the bedding plane.
            lid = self.roof_level_m - frame.strata_offset[columns]
            return replace(cut, rise=1.15 * rise, lid=lid)
        return cut
