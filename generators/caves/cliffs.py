"""Plans cliff retreat, arches, stacks and sea caves (after Trenhaile 1987 and Paris et al. 2019).

The cliff retreats on both sides of a rib (a narrow headland), which is then pierced to form an
arch. A stack stands in front of it, as if an earlier arch had collapsed. Waves also cut a shore
platform, a notch at the waterline, and sea caves. The forms are constructed, not simulated over
time. The coast retreats by

    R = min(0.7 * waves * C * smoothstep(9, 24, C) * E * J, 75.4)

R is in metres. C is the cliff's height above the sea in metres, at most 58. The exposure E is 0.5 +
1.2 times the share of sea nearby, and J is noise near 1 that stands for joints. R is then increased
beside each rib, and fades to 0 at the zone's edge and at protected ground. All constants were set
by eye.

Several maps here are signed distances in metres: `inland` from the original shore or contour
(positive uphill), `clearance` from the new cliff (positive where rock is removed), and `gap` from
the ribs and stacks (negative inside them).
"""

from dataclasses import dataclass

import numpy as np

from ..core import portable
from ..core.filtering import gaussian
from ..core.grid import smoothstep
from ..core.wrapping import NO_WRAP
from ..schema.caves import Passage
from .hollowing import Cut
from .zone_map import COARSEST_CELL_M, CaveCourse, ZoneMap, distance_m

# The random sites that are scored in a search for ribs.
_CANDIDATES = 3000
# The limits of a rib's height: the least in coarse voxels, and the greatest in metres.
_LOWEST_CELLS, _TALLEST_M = 3.5, 58
# As shares of the rib's height: the arch's half span, its height, and the rib's half thickness.
_SPAN, _OPENING, _RIB = 0.33, 0.72, 0.15
# The least and greatest depth of the shore platform, and the gradient of an inland cliff's foot.
_PLATFORM_MIN_M, _PLATFORM_MAX_M, _TALUS = 1.6, 2.8, 0.1
# A cliff is cut as one wall of a passage with this half width. The other wall is never reached.
_HALF_M = 40


@dataclass(frozen=True)
class Rib:
    """A narrow headland that survives the cliff's retreat, and is pierced by an arch at `place`."""

    place: complex
    # The unit vector, as x + iy, in which it points away from the high ground.
    outward: complex
    # The elevation of its foot, and its height above that.
    level_m: float
    size_m: float


def _inland_m(land: ZoneMap, level_m: float) -> np.ndarray:
    """Return the signed distance from the contour at `level_m`, which is positive uphill."""
    high = land.top > level_m
    signed = distance_m(high, land.cell_m) - distance_m(~high, land.cell_m)
    return gaussian(signed.clip(-1e3, 1e3), 1, NO_WRAP)


def find_ribs(land: ZoneMap, count: int, sea_m: float | None) -> list[Rib]:
    """Return up to `count` sites for arches: on the coast, or on any cliff if `sea_m` is None.

    Random candidates are scored by their height and by how far they jut out. The best are taken
    greedily, each ruling out its neighbours.
    """
    north, east = np.gradient(land.blurred(land.top, 18), land.cell_m)
    weights = portable.hypot(north, east).clip(max=1) * (land.free_m > 20) * ~land.reserved
    if sea_m is not None:
        inland = _inland_m(land, sea_m)
        weights = (weights > 0) * (inland > 10) * (inland < 2 * _TALLEST_M)
        north, east = np.gradient(land.blurred(inland, 18))
    spots = land.choose(weights, _CANDIDATES)
    places, outward = land.places.flat[spots], -(east + 1j * north).flat[spots]
    outward = portable.cis(portable.angle(outward) + land.random.normal(0, 0.25, len(spots)))
    level = (
        land.at(land.top, places + 55 * outward) if sea_m is None else np.full(len(spots), sea_m)
    )
    # Limit the height to what the rock has along the whole rib, including the arch's outer leg.
    size = (land.top.flat[spots] - level).clip(0, _TALLEST_M)
    for _ in range(2):
        along = places + size * outward * np.array([-0.4, 0, 0.25, 0.45])[:, None]
        size = np.minimum(
            size, ((land.at(land.top, along) - level) / [[1], [1], [0.95], [0.8]]).min(0)
        )
    flanks = places + size * outward * np.array([1j, -1j, 2j, -2j, 3j, -3j])[:, None]
    jutting = 1 - ((land.at(land.top, flanks) - level) / size.clip(1)).clip(0, 1)
    score = size * (0.5 + np.minimum(jutting[::2].mean(0), jutting[1::2].mean(0)) + jutting.mean(0))
    score *= (size > max(_LOWEST_CELLS * land.cell_m, 14)) & (land.free_m.flat[spots] > 1.1 * size)
    score *= smoothstep(0.5, 2.5, land.free_m.flat[spots] / size.clip(1))
    # Penalise sites below much higher ground, where the arch would look like a hole in a wall.
    score *= 0.1 + smoothstep(1.7, 1.1, (land.at(land.highest(15), places) - level) / size.clip(1))
    score *= level - _PLATFORM_MAX_M > land.bottom.flat[spots]
    if sea_m is not None:
        score *= smoothstep(2.6, 1.2, inland.flat[spots] / size.clip(1))
    elif land.sea_m is not None:
        score *= level > land.sea_m + 1
    ribs: list[Rib] = []
    while len(ribs) < count and score.max(initial=0) > 0:
        best = score.argmax()
        ribs.append(Rib(places[best], outward[best], float(level[best]), float(size[best])))
        score *= portable.absolute(places - places[best]) > 2.2 * (size + size[best])
    return ribs


def _distance_to_rib_m(land: ZoneMap, rib: Rib, ragged: np.ndarray) -> np.ndarray:
    """Return the signed distance from a rib and its stack. `ragged` is noise for the outline."""
    own = (land.places - rib.place) / (rib.outward * rib.size_m)
    along, thin = own.real, max(_RIB, 1.3 * land.cell_m / rib.size_m)
    across = own.imag + 0.12 * portable.sin(1.3 * along + rib.size_m) * abs(along).clip(max=2)
    # The rib widens where it joins the land, by a different amount on each side.
    spread = np.where(across > 0, *land.random.uniform(0.55, 1.3, 2))
    half_width = thin * (1 + 0.25 * smoothstep(0.2, 0.6, along)) + spread * (-along - 0.45).clip(
        0, 1.3
    )
    fin = portable.hypot(along - along.clip(-2.6, _SPAN + 0.24), across) - half_width
    stack = (
        portable.hypot(
            0.8 * (along - land.random.uniform(1.3, 1.7)), across - land.random.normal(0, 0.2)
        )
        - 1.1 * thin
    )
    return np.minimum(fin, stack) * rib.size_m + ragged * smoothstep(0.3, 1.2, abs(along))


def _arch(land: ZoneMap, rib: Rib) -> CaveCourse:
    """Return the passage that crosses a rib, and reserve the ground around it."""
    steps = np.linspace(-1, 1, 13)
    turn = 1j * portable.multiply(rib.outward, portable.cis(land.random.normal(0, 0.1)))
    line = rib.place + turn * steps * (0.3 * rib.size_m + 2 * land.cell_m)
    ends = land.at(land.top, line[[0, -1]])
    first, last = ends.clip(rib.level_m - _PLATFORM_MAX_M, rib.level_m + 0.3 * rib.size_m)
    floor = np.linspace(first, last, len(line))
    flared = 1 + 0.16 * steps**2
    height = (rib.level_m + _OPENING * rib.size_m - floor) * flared
    half_width = _SPAN * rib.size_m * land.random.uniform(0.85, 1.1) * flared
    land.reserve(line, 0.9 * rib.size_m)
    return CaveCourse(
        Passage.ARCH, line, floor, half_width, height, upright=0.25, rough=0.04 * rib.size_m
    )


def _cliff(land: ZoneMap, clearance_m: np.ndarray, floor: np.ndarray, rough: np.ndarray) -> Cut:
    """Return a cut down to `floor` where `clearance_m` > 0, and lower `land.top` to match."""
    columns = np.nonzero(
        (clearance_m > -12 - 2 * land.cell_m) & (floor < land.top + 2 * land.cell_m)
    )
    land.top = np.where(clearance_m > 0, np.minimum(land.top, floor), land.top)
    offset = (_HALF_M - clearance_m[columns]).clip(0)
    return Cut(columns, offset, _HALF_M, floor[columns], rough=rough[columns], flare=0.045)


def _add_coves(
    land: ZoneMap, ribs: list[Rib], inland: np.ndarray, retreat: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Add a cove on each side of each rib. Return the maps `retreat`, `clearance` and `gap`."""
    ragged, gap = 1.2 * land.noise(22), np.full(inland.shape, 1e3)
    bays = portable.exp(0.1 * land.noise(60, 3))
    for rib in ribs:
        away = portable.absolute(land.places - rib.place) / rib.size_m
        behind = land.at(inland, rib.place) + 0.85 * rib.size_m
        retreat = np.maximum(retreat, behind * smoothstep(2.9, 0.6, away * bays))
        gap = np.minimum(gap, _distance_to_rib_m(land, rib, ragged))
    retreat = np.minimum(retreat, (inland.clip(0) + 0.9 * land.free_m - 8).clip(0))
    retreat *= smoothstep(2, 24, land.free_m)
    return retreat, np.minimum(retreat - inland, gap), gap


def _roughness(gap: np.ndarray) -> np.ndarray:
    """Return the walls' roughness in metres, which is lower near thin ribs and stacks."""
    return 1.3 + 2 * smoothstep(3, 18, gap)


def dry_arch(land: ZoneMap, rib: Rib) -> tuple[Cut, CaveCourse]:
    """Plan an inland arch. Return the cut that frees its rib, and the passage through the rib."""
    inland = _inland_m(land, rib.level_m)
    retreat, clearance, gap = _add_coves(land, [rib], inland, np.zeros_like(inland))
    floor = (
        rib.level_m
        + _TALUS * inland
        + 0.8 * land.noise(30, 3)
        + 2.5 * portable.exp(-clearance.clip(0) / 7)
    )
    floor = np.maximum(floor, land.top - 3 * retreat + 6 * smoothstep(8, 0, retreat))
    return _cliff(land, clearance, floor, _roughness(gap)), _arch(land, rib)


def _stacks(land: ZoneMap, clearance_m: np.ndarray, sea_m: float) -> np.ndarray:
    """Place random sea stacks where the cliff has retreated. Return their signed distance."""
    gap = np.full(clearance_m.shape, 1e3)
    suitability = (clearance_m > 11) * (land.top - sea_m - 8).clip(0, 30) * ~land.reserved
    for spot in land.choose(
        suitability, round(np.count_nonzero(suitability) * land.cell_m**2 / 2200)
    ):
        radius_m = min(land.random.uniform(4, 9), clearance_m.flat[spot] - 7)
        turn = portable.cis(2 * np.pi * land.random.random())
        turned = portable.multiply(land.places - land.places.flat[spot], turn)
        gap = np.minimum(gap, portable.hypot(0.75 * turned.real, turned.imag) - radius_m)
    return gap


def _sea_caves(
    land: ZoneMap, clearance_m: np.ndarray, sea_m: float, waves: float
) -> list[CaveCourse]:
    """Plan tapering caves from the foot of high cliffs, keeping those that have a roof."""
    north, east = np.gradient(land.blurred(clearance_m.clip(-20, 20), 8))
    foot = (abs(clearance_m) < land.cell_m) & (land.free_m > 10) & (land.highest(12) > sea_m + 18)
    caves, steps = [], np.linspace(0, 1, 16)
    for spot in land.choose(foot, round(waves * foot.sum() * land.cell_m / 130)):
        inward = portable.cis(
            portable.angle(-(east + 1j * north).flat[spot]) + land.random.normal(0, 0.3)
        )
        length_m, size_m = land.random.uniform(28, 60), land.random.uniform(4, 7.5)
        bends = 3j * steps * land.noise_along(length_m * steps, 40)
        line = land.places.flat[spot] + portable.multiply(inward, length_m * steps - 7 + bends)
        half_width = np.maximum(size_m * (1 - 0.6 * steps), 0.8 * land.cell_m)
        floor, height = sea_m + _PLATFORM_MAX_M * (1.4 * steps**2 - 0.9), 2.7 * half_width
        roofed = (land.at(land.top, line) > floor + height + 5)[5:].all()
        if (
            roofed
            and not land.at(land.reserved, line).any()
            and land.at(land.edge_m, line).min() > 12
        ):
            caves.append(
                CaveCourse(Passage.SEA_CAVE, line, floor, half_width, height, 0.15, rough=1.5)
            )
            land.reserve(line, size_m + 6)
    return caves


def plan_shore(
    land: ZoneMap, ribs: list[Rib], sea_m: float, waves: float
) -> tuple[list[Cut], list[CaveCourse]]:
    """Plan wave erosion. Return the cuts for the cliff and its notch, and the arches and caves."""
    inland = _inland_m(land, sea_m)
    cliff_m = land.blurred((land.highest(26) - sea_m).clip(0, _TALLEST_M), 14)
    exposed = 0.5 + 1.2 * land.blurred(inland < 0, 45)
    # Narrow inlets follow the joints, between broad bays.
    joints = portable.exp(0.33 * land.noise(110) + 0.5 * portable.exp(-9 * land.noise(130) ** 2))
    retreat = 0.7 * waves * cliff_m * smoothstep(9, 24, cliff_m) * exposed * joints
    retreat, clearance, gap = _add_coves(land, ribs, inland, retreat.clip(max=1.3 * _TALLEST_M))
    # Reserve both mouths of each arch while the stacks are placed, so that none blocks it.
    for rib in ribs:
        land.reserve(rib.place + rib.size_m * rib.outward * np.array([1j, -1j]), 1.2 * rib.size_m)
    if is_fine := land.cell_m <= COARSEST_CELL_M:
        gap = np.minimum(gap, _stacks(land, clearance, sea_m))
    clearance, land.reserved = np.minimum(clearance, gap), np.zeros_like(land.reserved)
    reefs = (land.noise(16, 3) + 0.7 * land.noise(70)).clip(0, 1.6) * portable.exp(
        -clearance.clip(0) / 9
    )
    # Match the depth of the wave-cut platform to that of the sea bed just offshore.
    offshore = (inland < -8) & (inland > -40)
    bed_m = land.blurred((sea_m - land.top) * offshore, 40) / land.blurred(offshore, 40).clip(1e-3)
    bed_m = bed_m.clip(_PLATFORM_MIN_M, _PLATFORM_MAX_M)
    floor = sea_m - bed_m * (1 - 0.9 * reefs * smoothstep(2, 12, gap)) + 0.25 * land.noise(25)
    floor += 3 * smoothstep(-4, -30, inland)
    floor += (_PLATFORM_MAX_M + 4 + 2 * land.cell_m) * smoothstep(9, 0, retreat)
    depth = 5 * waves * smoothstep(4, 14, retreat) * (0.75 + 0.3 * land.noise(35)).clip(0.2)
    depth *= 0.35 + 0.65 * smoothstep(0, 10, gap)
    near = np.nonzero(
        (clearance > -depth - 3 * land.cell_m) & (clearance < 3 * land.cell_m) & (depth > 0.5)
    )
    rise = 2.5 + 0.7 * depth[near]
    notch = Cut(near, (-clearance[near]).clip(0), depth[near], floor[near], sea_m + 1.2, rise, 0.8)
    cliff = _cliff(land, clearance, floor, _roughness(gap))
    arches = [_arch(land, rib) for rib in ribs]
    return [cliff, notch], arches + (_sea_caves(land, clearance, sea_m, waves) if is_fine else [])
