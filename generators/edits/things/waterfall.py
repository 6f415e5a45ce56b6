"""Lays a waterfall into the land, with its stream, its lip and its plunge pool.

Like a natural one it is a step in a river's line. The water below the lip is lowered by the drop,
and runs on through a gorge until it regains its old level. On a wall that gorge is only a recess.
Where the land below is too high, the lip moves up the slope, or a scarp is raised under it.
Lengths are in metres, and all constants are set by eye.
"""

import numpy as np

from ...algorithms.flow.routing import Flow
from ...algorithms.flow.tracing import trace_upstream
from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import (
    arc_lengths,
    cells_at,
    cells_to_polyline,
    clamp_to_map,
    resample,
    smooth,
)
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import smoothstep, steepness
from ...schema.water import Water
from ...terrain.layers.things import CannotPlace
from ...terrain.layers.waters import Waterfall
from ...terrain.water.channels import channel_depth
from ...terrain.water.falls.profile import LEAST_DROP_M, LEDGE_M, pool_depth, pool_radius
from ..worksite import Worksite
from .stream_network import LEAST_GRADIENT, Stream
from .waterworks import Pool, Waterworks

_F = np.float32
# The longest gorge, in drops and metres more: on a river, and on a stream of the fall's own.
_RIVER_GORGE, _OWN_GORGE = (40, 300), (14, 80)
# The greatest height of a scarp, and the slope of its back.
_HIGHEST_SCARP_M, _SCARP_BACK = 40, 0.16
# The run of a fall over its drop, when it is sheer and at most.
_SHEER, _LEANING = 0.12, 0.42
# The greatest slope of the stream just above the lip, and in the hanging valley above that.
_APPROACH, _HANGING = 0.12, 0.5
# The slope of fallen rock, and how many cells or facets from a river's bank a fall still uses it.
_TALUS, _ON_RIVER = 0.55, 2.5


def _own_stream(works: Waterworks, flow: Flow, drop_m: float, width_m: float) -> tuple[Stream, int]:
    """Return a new stream through the fall's place, and the index of its point there."""
    grid = works.grid
    below = works.traced(flow, works.place)
    (start,) = cells_at(grid, clamp_to_map(below[:1], grid))
    shortest_m = 6 * works.grain_m + 4 * width_m + 2 * LEDGE_M
    count = int((12 * drop_m + 4 * shortest_m) / grid.cell_m)
    above = cells_to_polyline(trace_upstream(flow, start, count), grid)
    above += below[0] - above[0]
    above = above[
        : max(int((works.heights(above) < works.heights(below[:1]) + 1.3 * drop_m).sum()), 2)
    ]
    if (missing_m := shortest_m - arc_lengths(above)[-1]) > 0:
        # Near a crest it rises further back, in line with its way down.
        way = above[-1] - below[min(4, len(below) - 1)]
        way /= max(float(portable.absolute(way)), 1e-9)
        more = resample(above[-1] + np.array([0, missing_m]) * way, grid.cell_m)[0][1:]
        more = more[clamp_to_map(more, grid) == more]
        is_taken = np.isin(
            works.at(works.old["water_kind"], more), (Water.SEA, Water.LAKE, Water.RIVER)
        )
        is_taken |= works.at(works.is_built, more)
        ground_m = works.heights(np.r_[above[-1], more])
        is_taken |= (ground_m < np.maximum.accumulate(ground_m) - 0.05 * drop_m - 1)[1:]
        above = np.r_[above, more[np.cumsum(is_taken) == 0]]
    way = np.r_[above[:0:-1], works.place, below[1:]]
    if len(way) < 5:
        raise CannotPlace("It lies at the water's or the map's very edge. Move it further inland.")
    stream = works.stream_along(way, width_m)
    lip = int(distance(stream.line, works.place, grid).argmin())
    # The levels above the lip must not hold it down, where the stream has crossed lower ground.
    lower = works.heights(stream.line[lip:]) - stream.above_m[lip:]
    lowest_m = stream.level_m[-1] if stream.mouth != Water.NONE else -np.inf
    stream.level_m[lip:-1] = np.maximum(stream.level_m[lip:], np.minimum.accumulate(lower))[
        :-1
    ].clip(lowest_m)
    stream.level_m[:lip] = np.maximum(stream.level_m[:lip], stream.level_m[lip])
    return stream, lip


def _lip(
    works: Waterworks, stream: Stream, near: int, drop_m: float, is_own: bool
) -> tuple[int, float]:
    """Return the nearest point upstream that can have the drop, or else the best, and its head."""
    gorge = _OWN_GORGE if is_own else _RIVER_GORGE
    along_m, longest_m = arc_lengths(stream.line), gorge[0] * drop_m + gorge[1]
    first = min(int(along_m.searchsorted(2 * works.grain_m + LEDGE_M)), len(along_m) - 5)
    near = max(min(near, len(along_m) - 5), first, 0)
    # Only a steep rise is worth leaving the place for.
    is_open = along_m[near] - along_m <= 0.9 * drop_m + 2 * works.grain_m
    is_open &= stream.level_m - stream.level_m[near] >= 0.3 * (along_m[near] - along_m)
    lips = [near, *(e for e in np.flatnonzero(is_open)[::-1] if max(first, 0) <= e < near)]
    head_m = works.network.head_m(stream, near, longest_m)
    heads_m = head_m + stream.level_m[lips] - stream.level_m[near]
    heads_m -= LEAST_GRADIENT * (along_m[near] - along_m[lips])
    best = int((heads_m >= drop_m).argmax() if heads_m.max() >= drop_m else heads_m.argmax())
    return int(lips[best]), float(heads_m[best])


def _raise_scarp(works: Waterworks, stream: Stream, lip: int, lift_m: float, is_own: bool) -> None:
    """Raise the stream above the lip and the land along it, with a cliff across its front."""
    line, grain_m, above = stream.line, works.grain_m, np.s_[: lip + 1]
    back_m = arc_lengths(line[lip::-1])[::-1]
    raised_m = (
        stream.level_m[lip] + lift_m + LEAST_GRADIENT * back_m - stream.level_m[above]
    ).clip(0)
    raised_m = np.maximum(raised_m, is_own * lift_m * smoothstep(20 * lift_m, 0, back_m))
    stream.level_m[above] = np.maximum.accumulate((stream.level_m[above] + raised_m)[::-1])[::-1]
    stream.is_set[above] |= raised_m > 0

    # Cones at every few points are enough for so broad a form.
    own = np.flatnonzero(raised_m)[:: -max(int(lift_m / grain_m), 1)]
    flat_m, half_m = 2.5 * raised_m[own] + 3 * grain_m, 8 * lift_m + 3 * grain_m
    reach_m = 1.3 * (flat_m + raised_m[own] / _SCARP_BACK)
    area = works.site.area(line[own], float(reach_m.max()) + lift_m + 4 * grain_m)
    noise = works.noise(area, "scarp", max(0.6 * half_m, 6 * grain_m), 0.5, 0.22).clip(-1, 1)
    lift = works.cones(
        area, line[own], raised_m[own], _SCARP_BACK, flat_m, reach_m, 1 + 0.2 * noise
    )
    lift = gaussian(lift.clip(0), (0.25 * lift_m + grain_m) / works.grid.cell_m, area.own.wrap)
    # The cliff curves forward on either side of the fall, and then back as it dies away.
    way = line[min(lip + 6, len(line) - 1)] - line[max(lip - 6, 0)]
    way /= max(float(portable.absolute(way)), 1e-9)
    east, north = works.offsets(area, line[lip])
    ahead_m = east * way.real + north * way.imag
    aside = (abs(north * way.real - east * way.imag) / half_m).clip(max=1.5)
    front_m = half_m * (0.3 * aside * (1 - aside) + 0.14 * noise * smoothstep(0, 0.3, aside))
    face_m = 0.4 * lift_m + grain_m + 0.5 * half_m * aside * aside
    face = smoothstep(1, 0, (ahead_m - front_m - grain_m / 2) / face_m)
    works.reshape(area, area.take(works.ground) + lift * face)


def _shape_feeder(works: Waterworks, stream: Stream, lip: int, is_own: bool) -> None:
    """Give the water a gentle run up to the lip, so that the fall starts there."""
    back_m = arc_lengths(stream.line[: lip + 1][::-1])[::-1]
    gentle_m = 1.5 * LEDGE_M + 1.5 * works.grain_m
    highest_m = stream.level_m[lip] + _APPROACH * back_m
    highest_m += (_HANGING - _APPROACH) * (back_m - gentle_m).clip(0)
    highest_m += 1.2 * (back_m - gentle_m - 3 * stream.width_m[lip] * is_own).clip(0)
    own = np.s_[: lip + 1]
    stream.is_set[own] |= (highest_m < stream.level_m[own]) | (back_m < gentle_m)
    stream.level_m[own] = np.minimum(stream.level_m[own], highest_m)


def _step(works: Waterworks, stream: Stream, lip: int, drop_m: float) -> tuple[Stream, int]:
    """Return the stream with the fall's face and the ledge below it, and the index of its foot."""
    along_m, foot_m = arc_lengths(stream.line), stream.level_m[lip] - drop_m
    ledge_m = 2.8 * pool_radius(drop_m, stream.width_m[lip]) + LEDGE_M / 2 + works.grain_m
    # Where the land itself has come down by the drop, the ledge should end.
    natural_m = np.interp(-foot_m, -stream.level_m[lip:], along_m[lip:]) - along_m[lip]
    leaning = _SHEER + (_LEANING - _SHEER) * float(smoothstep(40, 200, np.array(drop_m)))
    run_m = np.clip(natural_m - ledge_m, _SHEER * drop_m, leaning * drop_m)
    run_m = min(run_m, 0.6 * (along_m[-1] - along_m[lip]))
    found, foot = stream.with_point(along_m[lip] + run_m)
    works.network.put(stream, found)
    past_m = arc_lengths(found.line) - along_m[lip]
    face, left_m = np.s_[lip + 1 : foot + 1], past_m[foot] - past_m[lip + 1 : foot + 1]
    # Falling water is steepest at the top, where it leaves the lip.
    share = left_m / past_m[foot]
    highest_m = foot_m + drop_m * share * (0.7 + 0.3 * share)
    found.level_m[face] = np.minimum(np.maximum(found.level_m[face], foot_m + left_m), highest_m)
    beyond_m = past_m[foot:-1] - past_m[foot]
    ledge = foot_m - LEAST_GRADIENT * beyond_m - 3 * (beyond_m - ledge_m).clip(0)
    if found.mouth != Water.NONE:
        # It must come down to its mouth gently, or that would be a part of the fall.
        ledge = np.minimum(ledge, np.maximum(foot_m - LEAST_GRADIENT * beyond_m, found.level_m[-1]))
    found.is_set[lip : foot + 1] = True
    found.is_set[foot:-1] |= beyond_m < ledge_m
    found.is_set[foot:-1] |= ledge > found.level_m[foot:-1]
    found.level_m[foot:-1] = np.maximum(found.level_m[foot:-1], ledge)
    return found, foot


def _cut_gorge(works: Waterworks, stream: Stream, lip: int, foot: int, below: list[Stream]) -> None:
    """Cut the rock back from the fall's face and from the reaches `below`, as far as the lip."""
    grain_m, geology, brink = works.grain_m, works.site.geology, stream.line[lip]
    top_m, drop_m = stream.level_m[lip], stream.level_m[lip] - stream.level_m[foot]
    parts = [stream.part(np.s_[lip + 1 : foot + 1]), *below]
    line, level_m, width_m = (
        np.concatenate([getattr(each, name) for each in parts])
        for name in ("line", "level_m", "width_m")
    )
    floor_m = level_m + channel_depth(width_m) / 2
    depth_m = (works.heights(line) - floor_m).clip(0)
    from_lip_m, run_m = (
        distance(line, brink, works.grid),
        arc_lengths(stream.line[lip : foot + 1])[-1],
    )
    # The floor is widest round the pool, and no wall reaches past the lip.
    pool_m = float(pool_radius(drop_m, stream.width_m[foot]))
    basin_m = pool_m + 0.3 * min(drop_m, depth_m.max())
    flat_m = (
        width_m / 2 + 0.7 * grain_m + basin_m * smoothstep(5 * basin_m + run_m, basin_m, from_lip_m)
    )
    flat_m = np.minimum(flat_m, (from_lip_m - run_m).clip(0))
    area = works.site.area(line, float(flat_m.max() + 2.2 * depth_m.max()) + 2 * grain_m)
    ground, wrap = area.take(works.ground), area.own.wrap
    # The walls are steeper than the land that they are cut into.
    is_near = works.cones(area, line[:1], 1, 0, 0, drop_m + 2 * grain_m) > 0
    slope = portable.quantile(steepness(gaussian(ground, 1, wrap), area.own)[is_near], 0.6)
    walls = np.maximum(
        1.4 + 0.5 * float(slope), (top_m - level_m) / (from_lip_m - flat_m).clip(1e-3)
    )
    reach_m = flat_m + 2.2 * depth_m + 2 * grain_m
    # Buttresses and clefts along the joints, which fade out toward the falling water.
    east, north = works.offsets(area, brink)
    size_m = max(0.9 * min(drop_m, depth_m.max()), 5 * grain_m)
    gains = (0.13, 0.08, 0.04)[: 1 + (size_m > 6 * grain_m) + (size_m > 14 * grain_m)]
    rough = works.noise(area, "buttresses", 2 * size_m, *gains).clip(-0.3, 0.3)
    clear = smoothstep(
        0.5, 3, np.sqrt(east * east + north * north) / (stream.width_m[lip] + grain_m)
    )
    warp = (1 + rough * clear).astype(_F)
    target = -works.cones(area, line, -floor_m, walls, flat_m, reach_m, warp)
    # Fallen rock slopes from the walls down to the water.
    bank_m = np.maximum(width_m / 2, pool_m * (from_lip_m < run_m + 1.7 * pool_m)) + 0.5 * grain_m
    apron = -works.cones(
        area, line, -floor_m, _TALUS, np.minimum(bank_m, flat_m), reach_m, 2 * warp - 1
    )
    target = np.maximum(target, np.minimum(apron, target + _F(0.5 * drop_m)))
    most_m = works.cones(area, line, 1.3 * depth_m + 0.3 * grain_m, 0.75, flat_m, reach_m).clip(0)
    cut_m = np.minimum(ground - target, most_m).clip(0)
    # Hard beds stand as cliffs, and soft ones weather back to ledges.
    heights = ground - cut_m
    room_m = _F(0.3) * np.minimum(cut_m, (heights - _F(stream.level_m[foot])).clip(0))
    beds = geology.look_up(geology.benches(grain_m), heights + area.resample(geology.offset_m))
    heights += (beds * clear).clip(-room_m, room_m)
    works.reshape(area, heights)
    # Fallen rock lies at the foot of the walls.
    talus = smoothstep(0, 0.15, cut_m / _F(drop_m)) * smoothstep(
        1.1, 0.75, steepness(heights, area.own)
    )
    is_basin = smoothstep(
        4 * basin_m + run_m, 2 * basin_m + run_m, np.sqrt(east * east + north * north)
    )
    works.scree.append((area, (talus * smoothstep(-0.35, 0, rough) * is_basin).astype(_F)))


def _width_m(drop_m: float, flow: float) -> float:
    return flow * (2.5 + drop_m / 10) / (1 + drop_m / 700)


def _highest_m(works: Waterworks, stream: Stream, near: int, drop_m: float, is_own: bool) -> float:
    """Return the greatest drop that a stream can have near a point, by the measures of `drop_m`."""
    lip, head_m = _lip(works, stream, near, drop_m, is_own)
    if head_m >= drop_m:
        return head_m
    longest_m = _RIVER_GORGE[0] * drop_m + _RIVER_GORGE[1]
    room_m = np.inf if is_own else works.network.headroom_m(stream, lip, longest_m)
    return head_m + min(room_m, _HIGHEST_SCARP_M)


def _site(works: Waterworks, layer: Waterfall) -> tuple[Stream, int, bool]:
    """Return a stream that can have the drop, its lip, and whether it is a new one."""
    network, drop_m = works.network, layer.drop_m
    if works.at(works.is_built, works.place)[0]:
        raise CannotPlace("It lies on a pad, a path or a site. Move it off that.")
    river = network.nearest(works.place)
    if river and (
        len(river[0].line) <= 5
        or river[2] > _ON_RIVER * works.grain_m + river[0].width_m[river[1]] / 2
    ):
        river = None
    drainage = None if river else works.flow()
    # A lower fall has a shorter gorge and a shorter stream, so each figure is tried in turn.
    while drop_m > LEAST_DROP_M:
        if river:
            stream, near, _ = river
        elif drainage:
            stream, near = _own_stream(works, drainage, drop_m, _width_m(drop_m, layer.flow))
        for each, _, _ in network.way_down(stream, near):
            works.site.area(each.line, 0)
        if drop_m <= (most_m := _highest_m(works, stream, near, drop_m, not river)):
            break
        drop_m = float(np.floor(most_m))
    if drop_m < layer.drop_m:
        fits = f"A drop of {drop_m:.0f} m fits here, or move" if drop_m > LEAST_DROP_M else "Move"
        what, where = "land", "to higher ground"
        if river:
            what, where = "river", "upstream, or off the river"
        raise CannotPlace(
            f"The {what} does not fall by {layer.drop_m:g} m near it. {fits} it {where}."
        )
    lip, head_m = _lip(works, stream, near, drop_m, not river)
    if not river:
        network.put(None, stream)
    if head_m < drop_m:
        _raise_scarp(works, stream, lip, drop_m - head_m, not river)
    return stream, lip, not river


def _widen(works: Waterworks, stream: Stream, lip: int, layer: Waterfall, is_own: bool) -> None:
    """Make a stream widest at its fall. One of the fall's own grows from a spring."""
    width_m, past_m = _width_m(layer.drop_m, layer.flow), arc_lengths(stream.line)
    past_m -= past_m[lip]
    length_m, sheer_m = 2 * width_m + 2 * works.grain_m, _LEANING * layer.drop_m + 2 * width_m
    share = smoothstep(-length_m, -width_m / 2, past_m)
    share *= smoothstep(sheer_m + 2 * length_m, sheer_m, past_m)
    if is_own:
        # Water that rushes down a slope is narrower than where it is slow.
        slope = abs(np.gradient(smooth(stream.level_m, 4), past_m))
        fed = (0.55 - 0.3 * smoothstep(0.1, 0.6, slope)) * (1 - 0.6 * past_m / min(past_m[0], -1))
        stream.width_m = width_m * np.where(past_m < 0, fed, 0.5)
    stream.width_m += share * (width_m - stream.width_m).clip(0)


def build_waterfall(layer: Waterfall, site: Worksite) -> None:
    works, drop_m = Waterworks(layer, site), layer.drop_m
    works.check_dry()
    stream, lip, is_own = _site(works, layer)
    _widen(works, stream, lip, layer, is_own)
    _shape_feeder(works, stream, lip, is_own)
    stream, foot = _step(works, stream, lip, drop_m)
    lowered = works.network.deepen(stream, foot, stream.level_m[foot])
    along_m, width_m = arc_lengths(stream.line), stream.width_m[foot]
    radius_m, beside_m = float(pool_radius(drop_m, width_m)), 1.5 * works.grain_m
    ledge = np.s_[foot : int(along_m.searchsorted(along_m[foot] + 2.6 * radius_m))]
    below = [stream.part(ledge), *(each.part(own) for each, own in lowered)]
    _cut_gorge(works, stream, lip, foot, below)
    # The samples cannot follow a sheer face, so the ground is not fitted to it.
    stream.above_m[(along_m > along_m[lip] - beside_m) & (along_m < along_m[foot] + beside_m)] = (
        np.nan
    )
    if along_m[foot] + 2.6 * radius_m < along_m[-1]:
        place = complex(np.interp(along_m[foot] + 0.85 * radius_m, along_m, stream.line))
        depth_m = float(pool_depth(drop_m, width_m))
        works.pools.append(Pool(place, float(stream.level_m[foot]), radius_m, depth_m))
    works.lay()
