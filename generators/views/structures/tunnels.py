"""Where a tunnel's portals stand, and the modules of its lining.

A grid cannot hold a portal's upright face, so the land rises over the path on a slope that may be
many metres long. A portal stands where that first covers the vault, at the end of a cutting.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...schema.site_sizes import SPAN_M
from ...schema.structure_sizes import (
    BORE_HALF_M,
    LINING_M,
    PIER_M,
    PORTAL_FOOT_M,
    PORTAL_M,
    SPRING_M,
)
from .alignment import Alignment, Land, Modules, end_to_end, tiers
from .viaducts import pier_tiers

# The height of the top of the lining.
CROWN_M = SPRING_M + BORE_HALF_M + LINING_M
# How far a portal may move into the hill, and its cutting reach out of it: in `Land.grain_m`, plus
# some metres.
_REACH_GRAINS, _REACH_M = 2, 8
# The least length of a tunnel at scale 1, which leaves room for both portals.
_SHORTEST_M = 9
# Every this many modules, one has a lantern.
_LANTERN_EVERY = 3
# A lining gets piers where the ground is this far under its floor.
_HANGING_M = 2
# Ground this near to the path's level needs no cutting, and a cutting fades in over this length.
_LEVEL_M, FADE_M = 0.2, 3


class Portal(NamedTuple):
    # The station of its face, and 1 if the tunnel lies at higher stations, or else -1.
    station: float
    inward: int
    # The distance from the face to the start of the cutting, and to that of the lining.
    cutting_m: float
    setback_m: float


class Tunnel(NamedTuple):
    line: Alignment
    # The stations of the lining's ends.
    start: float
    end: float
    # There is none where the path ends under the ground, as it does at the edge of a box.
    portals: list[Portal]


def _first_covered(line: Alignment, land: Land, start: float, end: float) -> float:
    """Return the first station at which the ground covers the vault, or comes nearest to it."""
    stations = line.between(start, end, 0.5)
    cover = (land(line.place(stations)) - line.height(stations)) / line.upward
    return float(stations[cover.clip(max=CROWN_M).argmax()] if cover.max() > SPRING_M else start)


def _cutting_start(line: Alignment, land: Land, end: float, limit: float) -> float:
    """Return the station, from a tunnel's end out to a limit, where the path has its bed."""
    stations = line.between(end, limit, 0.5)
    over_m = land(line.beside(stations, (-1.5, 0, 1.5))).T - line.height(stations)
    is_level = (over_m.max(axis=0) < 2 * _LEVEL_M) & (over_m[1] < _LEVEL_M)
    is_level &= abs(stations - end) > FADE_M
    away_m = abs(stations[is_level.argmax()] - end) + FADE_M if is_level.any() else np.inf
    return end + float(np.clip(limit - end, -away_m, away_m))


def _portal(line: Alignment, station: float, inward: int, start: float) -> Portal:
    # The lining leans with the grade, and must not break through the upright face.
    climb = line.height(station + inward * SPAN_M) - line.height(station)
    setback_m = line.upward * (0.15 + min(max(climb, 0) / SPAN_M * CROWN_M, 1.5))
    return Portal(station, inward, abs(start - station), setback_m)


def plan_tunnel(
    line: Alignment, land: Land, ends: tuple[float, float], limits: tuple[float, float]
) -> Tunnel:
    """Return the tunnel between two stations. Its cuttings stay within the stations `limits`."""
    reach_m = _REACH_GRAINS * land.grain_m + _REACH_M
    room_m = min(max(ends[1] - ends[0] - _SHORTEST_M * line.upward, 0) / 2, reach_m)
    lined, portals = [], []
    for end, limit, inward in zip(ends, limits, (1, -1), strict=True):
        cover_m = land(line.place(np.array([end])))[0] - line.height(end)
        if end in (0, line.stations[-1]) and cover_m > CROWN_M * line.upward:
            lined.append(end)
            continue
        station = _first_covered(line, land, end, end + inward * room_m)
        limit = end - inward * min(abs(end - limit), reach_m)
        portals.append(
            portal := _portal(line, station, inward, _cutting_start(line, land, end, limit))
        )
        lined.append(station + inward * min(portal.setback_m, (ends[1] - ends[0]) / 4))
    return Tunnel(line, lined[0], lined[1], portals)


def tunnel_modules(tunnel: Tunnel, land: Land) -> Iterator[tuple[str, Modules]]:
    """Yield the modules of the lining and the portals, with their kind of prop."""
    line = tunnel.line
    scale = {"scale_x": line.across, "scale_z": line.upward}
    joints = line.between(tunnel.start, tunnel.end, SPAN_M * line.upward)
    half_m = (BORE_HALF_M + LINING_M) * line.across
    lining = end_to_end(line.place(joints), line.under(joints), half_m)
    lit = np.arange(len(joints) - 1) % _LANTERN_EVERY == 1
    yield "tunnel", lining | scale | {"variant": lit}
    # The hill may fall away beside it, or an edit may have taken the hill.
    piers = joints[1:-1:_LANTERN_EVERY]
    ground = land(line.beside(piers, (-BORE_HALF_M, 0, BORE_HALF_M))).min(axis=1)
    if len(piers := piers[ground < line.height(piers) - _HANGING_M]):
        yield "pier", pier_tiers(line, land, piers, np.ones(len(piers)), 1)
    for station, inward, *_ in tunnel.portals:
        yaw = np.angle(inward * line.forward(station + inward * line.upward) / 1j)
        pose = {"place": line.place(np.array([station])), "z": line.height(station), "yaw": yaw}
        yield "portal", pose | scale | {"scale_y": line.upward}
        yield "pier", _footing(pose | scale, line, land)


def _footing(portal: Modules, line: Alignment, land: Land) -> Modules:
    """Return the tiers under a portal, where the ground lies below its own masonry."""
    (half_m, _, depth_m), forward = PORTAL_M, 1j * np.exp(1j * portal["yaw"])
    half_m, depth_m = half_m * line.across, depth_m * line.upward
    corners = np.array([[-1j * half_m, 1j * half_m, depth_m - 1j * half_m, depth_m + 1j * half_m]])
    ground = land(portal["place"] + forward * corners).min(axis=1)
    top = portal["z"] - PORTAL_FOOT_M * line.upward + 0.1
    _, tier = tiers(np.array([top]), ground - 0.5, PIER_M[2])
    return {
        "place": (portal["place"] + forward * depth_m / 2).repeat(len(tier)),
        "z": top - (tier + 1) * PIER_M[2],
        "yaw": portal["yaw"],
        "scale_x": half_m / PIER_M[0] + 0.06 * (tier + 1),
        "scale_y": depth_m / 2 / PIER_M[1] + 0.3 + 0.1 * tier,
        "scale_z": 1,
    }
