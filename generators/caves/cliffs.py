"""Plans cliff retreat, arches, stacks and sea caves (after Trenhaile 1987 and Paris et al. 2019).

The cliff retreats block by block, so its outline follows the master joints. A rib (a narrow
headland) is left between two joints of one set, and is pierced along the other set to form an arch,
whose roof is the base of a hard bed. A stack stands in front of it, as if an earlier arch had
collapsed. Stacks are joint blocks, worn down to the top of a hard bed. Waves also cut a shore
platform, a notch at the waterline, and sea caves along joints. The forms are constructed, not
simulated over time. The coast retreats by

    R = min(0.7 * waves * C * smoothstep(9, 24, C) * E * J, 75.4)

R is in metres. C is the cliff's height above the sea in metres, at most 58. The exposure E is 0.5 +
1.2 times the share of sea nearby, and J is noise near 1 that makes bays. R is then increased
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
from .beds import SOFT_M, THICK
from .hollowing import Cut
from .joints import components
from .settings import CaveSettings
from .zone_map import COARSEST_CELL_M, CaveCourse, ZoneMap, distance_m, upsample_2x

# The random sites that are scored in a search for ribs.
_CANDIDATES = 3000
# The limits of a rib's height: the least in coarse voxels, and the greatest in metres.
_LOWEST_CELLS, _TALLEST_M = 3.5, 58
# As shares of the rib's height: the arch's half span, its height, and the rib's half thickness.
_SPAN, _OPENING, _RIB = 0.33, 0.72, 0.21
# The least and greatest depth of the shore platform, and the gradient of an inland cliff's foot.
_PLATFORM_MIN_M, _PLATFORM_MAX_M, _TALUS = 1.6, 2.8, 0.1
# A cliff is cut as one wall of a passage with this half width. The other wall is never reached.
_HALF_M = 40
# How far a face on a master joint breaks up into smaller blocks.
_FRESH_FACE = 0.55
# The area of shore platform for each try at a stack, when `stacks` is 1.
_STACK_M2 = 300
# The length of high cliff for each sea cave, when `waves` is 1.
_SEA_CAVE_M = 380


@dataclass(frozen=True)
class Rib:
    """A narrow headland that survives the cliff's retreat, and is pierced by an arch at `place`."""

    place: complex
    # Unit vectors, as x + iy: along the joints that lead away from the high ground, and along the
    # other set.
    outward: complex
    across: complex
    # The elevation of its foot, and its height above that.
    level_m: float
    size_m: float


def _inland_m(land: ZoneMap, level_m: float) -> np.ndarray:
    """Return the signed distance from the contour at `level_m`, which is positive uphill."""
    high = land.top > level_m
    signed = distance_m(high, land.cell_m) - distance_m(~high, land.cell_m)
    return gaussian(signed.clip(-1e3, 1e3), 1, NO_WRAP)


def _is_bench(
    land: ZoneMap, places: np.ndarray, outward: np.ndarray, level: np.ndarray, size: np.ndarray
) -> np.ndarray:
    """Rate sites for inland arches from 0 to 1. The best is the rim of a level bench of hard rock.

    In a long slope, the coves beside the rib would look like a quarry.
    """
    behind = places + size * outward * np.array([-1, -2, -1 + 1j, -1 - 1j])[:, None]
    back_wall = (land.at(land.top, behind).max(axis=0) - level) / size.clip(1)
    roof_m = level + 0.85 * size + land.at(land.strata_offset, places)
    hard = 0.1 + 0.9 * smoothstep(-0.6, 0.4, land.stone.beds.at(THICK, roof_m))
    is_dry = True if land.sea_m is None else level > land.sea_m + 1
    return is_dry * hard * smoothstep(2.6, 1.1, back_wall) ** 2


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
    places, downhill = land.places.flat[spots], portable.angle(-(east + 1j * north).flat[spots])
    outward, across = land.stone.joints.along_and_across(portable.cis(downhill))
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
    score *= portable.cos(downhill - portable.angle(outward)) ** 2
    score *= smoothstep(0.5, 2.5, land.free_m.flat[spots] / size.clip(1))
    # Penalise sites below much higher ground, where the arch would look like a hole in a wall.
    score *= 0.1 + smoothstep(1.7, 1.1, (land.at(land.highest(15), places) - level) / size.clip(1))
    score *= level - _PLATFORM_MAX_M > land.bottom.flat[spots]
    if sea_m is not None:
        score *= smoothstep(2.6, 1.2, inland.flat[spots] / size.clip(1))
    else:
        score *= _is_bench(land, places, outward, level, size)
    ribs: list[Rib] = []
    while len(ribs) < count and score.max(initial=0) > 0:
        best = score.argmax()
        ribs.append(
            Rib(places[best], outward[best], across[best], float(level[best]), float(size[best]))
        )
        score *= portable.absolute(places - places[best]) > 2.2 * (size + size[best])
    return ribs


@dataclass(frozen=True)
class _Stack:
    """A block between two pairs of joints, with the distances from its middle to each pair."""

    place: complex
    half_m: np.ndarray


def _rib_coordinates(land: ZoneMap, rib: Rib) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's distance along a rib and across it, in heights of the rib."""
    along, across = components(land.places - rib.place, rib.outward, rib.across)
    scale = land.stone.joints.sine / rib.size_m
    return scale * along, scale * across


def _half_thickness(land: ZoneMap, rib: Rib) -> float:
    return max(_RIB, 1.3 * land.cell_m / rib.size_m)


def _arch(land: ZoneMap, rib: Rib) -> CaveCourse:
    """Return the passage that crosses a rib, and reserve the ground around it."""
    steps = np.linspace(-1, 1, 13)
    line = rib.place + rib.across * steps * (0.4 * rib.size_m + 2 * land.cell_m)
    ends = land.at(land.top, line[[0, -1]])
    first, last = ends.clip(rib.level_m - _PLATFORM_MAX_M, rib.level_m + 0.3 * rib.size_m)
    floor = np.linspace(first, last, len(line))
    offset_m = float(land.at(land.strata_offset, rib.place)[0])
    low_m, high_m = (
        rib.level_m + offset_m + rib.size_m * np.array([_OPENING - 0.24, _OPENING + 0.03])
    )
    roof_m = land.stone.beds.sharpest_contact(low_m, high_m, is_hard_above=True)
    # A low opening is also narrow, as a flat roof can span only so much.
    half_m = min(_SPAN * rib.size_m, 0.45 * (roof_m - offset_m - floor[len(line) // 2]))
    half_width = half_m * land.random.uniform(0.85, 1.05) * (1 + 0.16 * steps**2)
    land.reserve(line, 0.9 * rib.size_m)
    height, rough_m = roof_m - offset_m - floor, 0.05 * rib.size_m
    return CaveCourse(
        Passage.ARCH, line, floor, half_width, height, 0.25, rough_m, roof_level_m=roof_m
    )


def _cliff(land: ZoneMap, clearance_m: np.ndarray, floor: np.ndarray, rough: np.ndarray) -> Cut:
    """Return a cut down to `floor` where `clearance_m` > 0, and lower `land.top` to match."""
    columns = np.nonzero(
        (clearance_m > -12 - 2 * land.cell_m) & (floor < land.top + 2 * land.cell_m)
    )
    land.top = np.where(clearance_m > 0, np.minimum(land.top, floor), land.top)
    land.breaking *= 1 - (1 - _FRESH_FACE) * smoothstep(-12, -6, clearance_m) * (clearance_m < 8)
    offset = (_HALF_M - clearance_m[columns]).clip(0)
    return Cut(columns, offset, _HALF_M, floor[columns], rough=rough[columns], flare=0.045)


def _add_coves(
    land: ZoneMap, ribs: list[Rib], inland: np.ndarray, retreat: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Add a cove on each side of each rib. Return the maps `retreat`, `clearance` and `gap`."""
    gap, roots, mouths = (np.full(inland.shape, each) for each in (1e3, 1e3, -1e3))
    bays = portable.exp(0.1 * land.noise(60, 3))
    for rib in ribs:
        away = portable.absolute(land.places - rib.place) / rib.size_m
        behind = land.at(inland, rib.place) + 0.85 * rib.size_m
        retreat = np.maximum(retreat, behind * smoothstep(2.9, 0.6, away * bays))
        (along, across), thin = _rib_coordinates(land, rib), _half_thickness(land, rib)
        ends = np.maximum(along - _SPAN - 0.34, -3 - along)
        gap = np.minimum(gap, rib.size_m * np.maximum(abs(across) - thin, ends))
        # The rib widens where it joins the land, by a different amount on each side.
        spread = np.where(across > 0, *land.random.uniform(0.55, 1.3, 2))
        root = np.maximum(abs(across) - spread * (-along - 0.45).clip(max=1.3), ends)
        roots = np.minimum(roots, rib.size_m * root)
        # No block may stay in front of the arch.
        mouths = np.maximum(mouths, rib.size_m * np.minimum(0.5 - abs(along), 1 - abs(across)))
    retreat = np.minimum(retreat, (inland.clip(0) + 0.9 * land.free_m - 8).clip(0))
    retreat *= smoothstep(2, 24, land.free_m)
    clearance = np.minimum(retreat - inland, roots)
    # Near the zone's edge and protected ground, a whole block might reach too far.
    blocky = min(1.2 * land.stone.blocks, 1) * smoothstep(8, 30, land.free_m)
    clearance += blocky * (np.maximum(land.in_blocks(clearance), mouths) - clearance)
    return retreat, np.minimum(clearance, gap), gap


def _roughness(gap: np.ndarray) -> np.ndarray:
    """Return the walls' roughness in metres, which is lower near thin ribs and stacks."""
    return 0.4 + 1.3 * smoothstep(3, 18, gap)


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


def _find_stacks(
    land: ZoneMap, ribs: list[Rib], clearance_m: np.ndarray, sea_m: float, share: float
) -> list[_Stack]:
    """Place a stack in front of each rib, and others where the cliff has retreated far."""
    stacks = []
    for rib in ribs:
        place = rib.place + land.random.uniform(1.2, 1.5) * rib.size_m * rib.outward
        half_m = _half_thickness(land, rib) * rib.size_m * land.random.uniform(0.7, 1.1, 2)
        stacks.append(_Stack(place, half_m))
        # No other stack may block the view through the arch.
        land.reserve(rib.place + rib.size_m * rib.across * np.array([2, -2]), 0.65 * rib.size_m)
    suitability = (clearance_m > 13) * (land.top - sea_m - 8).clip(0, 40) ** 2 * ~land.reserved
    count = round(share * np.count_nonzero(suitability) * land.cell_m**2 / _STACK_M2)
    for spot in land.choose(suitability, count):
        half_m = land.stone.joints.spacing_m * land.random.uniform(0.8, 1.5, 2)
        half_m = half_m.clip(1.3 * land.cell_m).clip(max=0.5 * clearance_m.flat[spot] - 1)
        if not land.reserved.flat[spot]:
            stacks.append(_Stack(place := land.places.flat[spot], half_m))
            land.reserve(place + np.array([0, land.cell_m]), 3 * half_m.max() + 6)
    land.reserved = np.zeros_like(land.reserved)
    return stacks if share else []


def _leave_stacks(
    land: ZoneMap, stacks: list[_Stack], clearance_m: np.ndarray, sea_m: float
) -> tuple[np.ndarray, Cut]:
    """Return the signed distance from the stacks, and the cut that wears each to its hard cap."""
    gap, caps, joints = np.full(land.top.shape, 1e3), land.top + 1e3, land.stone.joints
    for stack in stacks:
        near = land.window(stack.place, 2 * stack.half_m.max() + 20)
        a, b = components(land.places[near] - stack.place, joints.first, joints.second)
        away_m = np.maximum(
            *(joints.sine * abs(e) - half for e, half in zip((a, b), stack.half_m, strict=True))
        )
        gap[near] = np.minimum(gap[near], away_m)
        if (away_m < 0).any() and (
            tall_m := portable.quantile(land.top[near][away_m < 0], 0.7) - sea_m
        ) > 8:
            foot_m = sea_m + float(land.at(land.strata_offset, stack.place)[0])
            cap_m = land.stone.beds.sharpest_contact(foot_m + 0.7 * tall_m, foot_m + tall_m, False)
            own = (away_m < 3 * land.cell_m) & (clearance_m[near] > 0)
            caps[near] = np.where(own, cap_m - land.strata_offset[near], caps[near])
    columns = np.nonzero(caps < land.top + 2 * land.cell_m)
    return gap, Cut(columns, np.zeros(len(columns[0])), _HALF_M, caps[columns])


def _sea_caves(
    land: ZoneMap, clearance_m: np.ndarray, sea_m: float, waves: float
) -> list[CaveCourse]:
    """Plan tapering caves along joints from the foot of high cliffs. Keep those with a roof."""
    north, east = np.gradient(land.blurred(clearance_m.clip(-20, 20), 5))
    foot = (abs(clearance_m) < land.cell_m) & (land.free_m > 10) & (land.highest(12) > sea_m + 18)
    # Waves open a joint most readily where a soft bed lies at the waterline.
    softness = 0.15 + smoothstep(
        -1.5, 0.5, land.stone.beds.at(SOFT_M, sea_m + 2 + land.strata_offset)
    )
    caves, steps = list[CaveCourse](), np.linspace(0, 1, 16)
    wanted = round(waves * foot.sum() * land.cell_m / _SEA_CAVE_M)
    # Most sites have no roof, or lie too near another.
    for spot in land.choose(foot * softness, 8 * wanted):
        if len(caves) == wanted:
            break
        inward = land.stone.joints.along_and_across(-complex(east.flat[spot], north.flat[spot]))[0]
        length_m, size_m = land.random.uniform(28, 60), land.random.uniform(4, 7.5)
        line = land.places.flat[spot] + inward * (length_m * steps - 7)
        half_width = np.maximum(size_m * (1 - 0.6 * steps), 0.8 * land.cell_m)
        floor, height = sea_m + _PLATFORM_MAX_M * (1.4 * steps**2 - 0.9), 3.2 * half_width
        roofed = (land.at(land.top, line) > floor + height + 5)[5:].all()
        if (
            roofed
            and land.at(clearance_m, line[0])[0] > 2
            # The face will recede a little more as it weathers.
            and land.at(clearance_m, line[6:]).max() < -2 - land.cell_m
            and not land.at(land.reserved, line).any()
            and land.at(land.edge_m, line).min() > 12
        ):
            caves.append(
                CaveCourse(Passage.SEA_CAVE, line, floor, half_width, height, 0.3, is_bedded=True)
            )
            land.reserve(line, 1.5 * size_m + 6)
    return caves


def _notch(
    clearance_m: np.ndarray, depth_m: np.ndarray, floor: np.ndarray, sea_m: float, cell_m: float
) -> Cut:
    """Return the cut in fine columns that waves make at the foot of the cliff."""
    clearance_m, depth_m, floor = map(upsample_2x, (clearance_m, depth_m, floor))
    is_near = (clearance_m > -depth_m - 2 * cell_m) & (clearance_m < 3 * cell_m)
    near = np.nonzero(is_near & (depth_m > 0.5))
    offset, rise = (-clearance_m[near]).clip(0), 2.5 + 0.5 * depth_m[near]
    return Cut(
        near, offset, depth_m[near], floor[near], sea_m + 1.2, rise, 1.2, broken=0.4 * cell_m
    )


def plan_shore(
    land: ZoneMap, ribs: list[Rib], sea_m: float, settings: CaveSettings
) -> tuple[list[Cut], list[Cut], list[CaveCourse]]:
    """Plan wave erosion. Return the cuts in coarse columns and in fine ones, and the passages."""
    inland, waves = _inland_m(land, sea_m), settings.waves
    cliff_m = land.blurred((land.highest(26) - sea_m).clip(0, _TALLEST_M), 14)
    exposed = 0.5 + 1.2 * land.blurred(inland < 0, 45)
    # Narrow inlets lie between broad bays.
    bays = portable.exp(0.33 * land.noise(110) + 0.5 * portable.exp(-9 * land.noise(130) ** 2))
    retreat = 0.7 * waves * cliff_m * smoothstep(9, 24, cliff_m) * exposed * bays
    retreat, clearance, gap = _add_coves(land, ribs, inland, retreat.clip(max=1.3 * _TALLEST_M))
    is_fine = land.cell_m <= COARSEST_CELL_M
    stacks = _find_stacks(land, ribs, clearance, sea_m, settings.stacks) if is_fine else []
    from_stacks, caps = _leave_stacks(land, stacks, clearance, sea_m)
    gap, clearance = np.minimum(gap, from_stacks), np.minimum(clearance, from_stacks)
    land.breaking *= 0.5 + 0.5 * smoothstep(3, 8, from_stacks)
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
    depth = 7 * waves * smoothstep(4, 14, retreat) * (0.75 + 0.3 * land.noise(35)).clip(0.2)
    depth *= 0.35 + 0.65 * smoothstep(0, 10, gap)
    notch = _notch(clearance, depth, floor, sea_m, land.cell_m)
    cliff = _cliff(land, clearance, floor, _roughness(gap))
    arches = [_arch(land, rib) for rib in ribs]
    caves = _sea_caves(land, clearance, sea_m, waves) if is_fine else []
    return [cliff, caps], [notch], arches + caves
