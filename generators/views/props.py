"""The objects that stand for a world's sites, bridges, fords, walls, tunnels and viaducts."""

from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ..algorithms.mesh.surface import surface_of
from ..algorithms.planar.polylines import arc_lengths, clamp_to_map, unwrap_near, wrap_onto_map
from ..caves.surface import ground_at
from ..pipeline.world import World
from ..schema.play_kinds import BANNERS, VARIANTS, Resource, Site
from ..schema.play_tables import CROSSINGS, NONE, PATHS, SITES, WALLS, Table
from ..schema.site_sizes import BUILDING_VARIANTS, RADII_M, SPAN_M
from ..schema.structure_sizes import PILE_M, TRESTLE_M
from ..schema.structures import is_of_stone
from .structures.alignment import Modules, tiers
from .structures.layout import STRUCTURE_PROPS, land_of, structure_modules

# Each kind's number of models.
PROPS = {each.key: 1 for each in Site} | {"bridge": 1, "ford": 1, "wall": 1}
PROPS |= {each.key: len(BANNERS) for each in (Site.FACTION, Site.GATE, Site.KEY)}
PROPS |= {each.site.key: len(VARIANTS[each]) for each in Resource}
PROPS |= {Site.BUILDING.key: BUILDING_VARIANTS, Site.SPAWNER.key: 3, Site.DUNGEON.key: 2}
PROPS |= {"trestle": 1} | STRUCTURE_PROPS
# A model is scaled along its own axes, tilted about its X by `pitch` and then turned by `yaw`.
# `site` is its row in `SITES`, or NONE.
POSES = Table("poses", "x y z yaw pitch scale_x scale_y scale_z variant year site", "Props")

# Where a herd's seven animals stand, as x + iy in its radii: a golden-angle spiral.
_HERD = 0.8 * np.sqrt(np.arange(7) / 6) * np.exp(2.4j * np.arange(7))


class CrossingModules(NamedTuple):
    """A bridge or a ford. `points` are rows of x, y and z along it, in metres."""

    points: np.ndarray
    width_m: float
    year: float
    is_bridge: bool

    @property
    def kind(self) -> str:
        return "bridge" if self.is_bridge else "ford"


def crossings_of(world: World) -> list[CrossingModules]:
    paths, lines = PATHS.read(world.arrays), PATHS.lines(world.arrays)
    return [
        CrossingModules(
            lines[path][first : last + 1], paths.width_m[path], paths.year[path], bool(bridge)
        )
        for path, first, last, bridge in CROSSINGS.read_rows(world.arrays).astype(int).tolist()
    ]


def _modules(points: np.ndarray, width_m: float, year: float, world: World) -> np.ndarray:
    """Return rows of `POSES` for modules end to end along a line, each about `width_m` long."""
    x, y, z = points.T.astype(float)
    line = unwrap_near(complex(x[0], y[0]), x + 1j * y, world.period)
    along = arc_lengths(line)
    joints = np.linspace(0, along[-1], max(round(along[-1] / width_m), 1) + 1)
    line, z = np.interp(joints, along, line), np.interp(joints, along, z)
    steps, rises, middle = np.diff(line), np.diff(z), (line[1:] + line[:-1]) / 2
    middle, across = wrap_onto_map(middle, world.period), width_m / SPAN_M
    return POSES.rows(
        x=middle.real,
        y=middle.imag,
        z=(z[1:] + z[:-1]) / 2,
        yaw=np.angle(steps / 1j),
        pitch=np.arctan2(rises, abs(steps)),
        scale_x=across,
        scale_y=np.hypot(abs(steps), rises) / SPAN_M,
        scale_z=across,
        year=year,
        site=NONE,
    )


def _trestles(spans: Any, world: World) -> Iterator[tuple[str, Modules]]:
    """Yield the tiers that carry bridges on down, where their own piles end above the ground."""
    ahead, pile_m = 1j * np.exp(1j * spans.yaw), PILE_M * spans.scale_z
    places = spans.x + 1j * spans.y + ahead * pile_m * np.sin(spans.pitch)
    feet, tier_m = spans.z - pile_m * np.cos(spans.pitch), TRESTLE_M * spans.scale_z
    piles = places[:, None] + (1j * ahead * SPAN_M / 2 * spans.scale_x)[:, None] * (-1, 1)
    span, tier = tiers(feet, land_of(world)(piles).min(axis=1), tier_m)
    columns = {name: spans[name][span] for name in ("yaw", "scale_x", "scale_y", "scale_z", "year")}
    yield "trestle", columns | {"place": places[span], "z": feet[span] - (tier + 1) * tier_m[span]}


def _poses(modules: list[tuple[str, Modules]], world: World) -> dict[str, Any]:
    found: dict[str, list[np.ndarray]] = {}
    for kind, columns in modules:
        if len(places := wrap_onto_map(columns.pop("place"), world.period)):
            places = clamp_to_map(places, world.period)
            rows = POSES.rows(x=places.real, y=places.imag, site=NONE, **columns)
            found.setdefault(kind, []).append(rows)
    return {kind: POSES.records(np.vstack(rows)) for kind, rows in found.items()}


def _animals(herds: Any, world: World) -> Any:
    """Expand each herd's pose into those of its animals, standing on the ground."""
    animals, grid = herds.repeat(len(_HERD)), world.period
    turn = np.exp(1j * animals.yaw) * np.tile(_HERD, len(herds))
    place = animals.x + 1j * animals.y + turn * RADII_M[Site.HERD] * animals.scale_x
    place = wrap_onto_map(clamp_to_map(place, grid), grid)
    animals.x, animals.y = place.real, place.imag
    animals.z = ground_at(place, surface_of(world.grid, world.arrays), world.arrays)
    animals.yaw += 0.7 * np.sin(97 * np.angle(turn))
    return animals


def props_of(world: World) -> dict[str, Any]:
    """Return the `POSES` of each kind in `PROPS` that the world has, from all of its years."""
    sites, found = SITES.read(world.arrays), {}
    for kind in map(Site, np.unique(sites.kind).astype(int)):
        own = sites[numbers := np.flatnonzero(sites.kind == kind)]
        columns = {name: own[name] for name in ("x", "y", "z", "yaw", "year")}
        columns |= dict.fromkeys(("scale_x", "scale_y", "scale_z"), own.scale)
        rows = POSES.rows(**columns, variant=own.variant % PROPS[kind.key], site=numbers)
        poses = POSES.records(rows)
        found[kind.key] = _animals(poses, world) if kind == Site.HERD else poses
    crossings = list(compress(crossings_of(world), ~is_of_stone(world.arrays)))
    for name in ("bridge", "ford"):
        alike = (each for each in crossings if each.kind == name)
        if spans := [_modules(each.points, each.width_m, each.year, world) for each in alike]:
            found[name] = POSES.records(np.vstack(spans))
    walls = zip(WALLS.read(world.arrays), WALLS.lines(world.arrays), strict=True)
    if spans := [_modules(line, SPAN_M * row.scale, NONE, world) for row, line in walls]:
        found["wall"] = poses = POSES.records(np.vstack(spans))
        # A wall stays upright, and goes up a slope in steps.
        poses.scale_y, poses.pitch = poses.scale_y * np.cos(poses.pitch), 0
    supports = _trestles(found["bridge"], world) if "bridge" in found else ()
    return found | _poses([*supports, *structure_modules(world)], world)
