"""The modules of a viaduct: its deck and parapets, its arches, and piers down to the ground."""

from collections.abc import Callable, Iterator

import numpy as np

from ...schema.site_sizes import SPAN_M
from ...schema.structure_sizes import (
    ARCH_RISE_M,
    ARCH_SPAN_M,
    DECK_DEPTH_M,
    DECK_HALF_M,
    PARAPET_M,
    PIER_M,
)
from .alignment import Alignment, Land, Modules, chosen, end_to_end, tiers

# Tells which places have another path within a radius, between two heights.
InTheWay = Callable[[np.ndarray, float, np.ndarray, np.ndarray], np.ndarray]
# A straight arch strays at most this far from the middle of a curved deck, at scale 1.
_STRAY_M = 0.3
# A span is about this share of the viaduct's height, and within these multiples of the model's.
_SPAN_PER_HEIGHT, _SPAN_SCALES = 0.5, (0.7, 2)
_SHORTEST_SPAN_M = 5
# A pier thickens by this many metres for each metre down, and reaches this far into the ground.
_BATTER, _FOOTING_M = 0.02, 1.5
# The numbers of spans that are tried besides the best, to keep the piers off other paths.
_OTHER_COUNTS = (0, 1, -1, 2, 3)
# The room that a path needs under an arch.
_HEADROOM_M = 3
_CORNERS = np.array([0, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])


def _pier_stations(
    line: Alignment, land: Land, start: float, end: float, in_the_way: InTheWay
) -> np.ndarray:
    """Return the piers' stations. Spans are shorter on bends: L = sqrt(8 * stray * radius)."""
    stations = line.between(start, end, 1)
    tallest_m = (line.height(stations) - land(line.place(stations))).max()
    longest_m = np.clip(_SPAN_PER_HEIGHT * tallest_m, *np.multiply(_SPAN_SCALES, ARCH_SPAN_M))
    turn = line.forward(stations + longest_m / 2) * line.forward(stations - longest_m / 2).conj()
    per_m = np.sqrt(abs(np.angle(turn)) / longest_m / (8 * _STRAY_M * line.across))
    per_m = per_m.clip(1 / longest_m, 1 / _SHORTEST_SPAN_M)
    spans = np.r_[0, (per_m[1:] * np.diff(stations)).cumsum()]

    def conflicts(piers: np.ndarray) -> int:
        z, radius_m = line.height(piers), PIER_M[0] * line.across
        return int(in_the_way(line.place(piers), radius_m, z - np.inf, z - _HEADROOM_M).sum())

    counts = (max(round(spans[-1]) + more, 1) for more in _OTHER_COUNTS)
    layouts = (np.interp(np.linspace(0, spans[-1], n + 1), spans, stations) for n in counts)
    return min(layouts, key=conflicts)


def pier_tiers(
    line: Alignment, land: Land, stations: np.ndarray, thickness: np.ndarray, size: float
) -> Modules:
    """Return the tiers of piers, each a little wider than the one above."""
    (half_x, half_y, tier_m), forward = PIER_M, line.forward(stations)
    slope = abs(line.height(stations + 1) - line.height(stations - 1)) / 2
    # The top stays under the paving at its lower side.
    top = line.height(stations) - DECK_DEPTH_M * line.upward / 3 - slope * half_y * thickness
    places, tier_m = line.place(stations), tier_m * np.sqrt(size)
    spread_m = _BATTER * (top - land(places)).clip(0)
    along, across = half_y * thickness + spread_m, half_x * line.across + spread_m
    corners = along[:, None] * _CORNERS.real + 1j * across[:, None] * _CORNERS.imag
    ground = land(places[:, None] + forward[:, None] * corners).min(axis=1)
    # A Detail Box may lower the ground, the more so on wide cells.
    pier, tier = tiers(top, ground - _FOOTING_M - land.grain_m / 4, tier_m)
    wider_m = _BATTER * tier * tier_m
    return {
        "place": places[pier],
        "z": top[pier] - (tier + 1) * tier_m,
        "yaw": np.angle(forward / 1j)[pier],
        "scale_x": line.across + wider_m / half_x,
        "scale_y": thickness[pier] + wider_m / half_y,
        "scale_z": np.sqrt(size),
    }


def viaduct_modules(
    line: Alignment, land: Land, ends: tuple[float, float], in_the_way: InTheWay
) -> Iterator[tuple[str, Modules]]:
    """Yield the modules of the viaduct between two stations, with their kind of prop."""
    joints = line.between(*ends, SPAN_M * line.upward)
    z = line.under(joints)
    deck = end_to_end(line.place(joints), z, DECK_HALF_M * line.across)
    yield "viaduct", deck | {"scale_x": line.across, "scale_z": line.upward}
    left, right = line.beside(joints, (PARAPET_M, -PARAPET_M)).T
    for wall in (end_to_end(left, z), end_to_end(right[::-1], z[::-1])):
        # It leaves a gap where another path joins.
        is_crossed = in_the_way(wall["place"], 0, wall["z"] - 1.5, wall["z"] + 1.5)
        yield "parapet", chosen(wall, ~is_crossed) | {"scale_x": 1, "scale_z": 1}

    piers = _pier_stations(line, land, *ends, in_the_way)
    spans = np.diff(piers) / ARCH_SPAN_M
    size = float(np.clip(np.median(spans), 0.4, _SPAN_SCALES[1]))
    arches = end_to_end(line.place(piers), line.height(piers))
    arches["scale_y"] *= SPAN_M / ARCH_SPAN_M
    # Over a dip in the grade, the straight top of an arch would break through the deck.
    below = line.under(piers)
    sag_m = arches["z"] - (below[1:] + below[:-1]) / 2
    depth_m = ARCH_RISE_M * size + DECK_DEPTH_M * line.upward / 2 + sag_m
    arches["z"] = arches["z"] - depth_m / np.cos(arches["pitch"])
    # An arch leans with the grade, so it is set back until it springs from its piers.
    lean_m = 0.7 * depth_m * np.tan(arches["pitch"]) - 0.4 * ARCH_RISE_M * size * np.sin(
        arches["pitch"]
    )
    arches["place"] = arches["place"] + 1j * np.exp(1j * arches["yaw"]) * lean_m
    arches["z"] += lean_m * np.tan(arches["pitch"])
    reach_m, deck_z = ARCH_SPAN_M * size / 2, arches["z"] + depth_m
    is_free = ~in_the_way(arches["place"], reach_m, arches["z"] - 1, deck_z - _HEADROOM_M)
    yield "arch", chosen(arches, is_free) | {"scale_x": line.across, "scale_z": size}

    thickness = np.minimum(np.r_[spans[0], spans], np.r_[spans, spans[-1]]).clip(0.5, 2.5)
    z, radius_m = line.height(piers), PIER_M[0] * line.across
    is_free = ~in_the_way(line.place(piers), radius_m, z - np.inf, z - _HEADROOM_M)
    yield "pier", pier_tiers(line, land, piers[is_free], thickness[is_free], size)
