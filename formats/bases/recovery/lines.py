"""Recovers a world's paths, crossings, walls and herds' routes from its curves and props."""

from typing import Any

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ....generators.algorithms.mesh.surface import surface_of
from ....generators.algorithms.planar.distances import distance
from ....generators.algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ....generators.core.grid import Grid
from ....generators.core.stage import Arrays
from ....generators.pipeline.recipe import Recipe
from ....generators.schema.play_kinds import Site, Way
from ....generators.schema.play_tables import (
    CROSSINGS,
    MIGRATIONS,
    NONE,
    PATHS,
    REGIONS,
    SITES,
    STRUCTURES,
    WALLS,
    places_of,
)
from ....generators.schema.site_sizes import SPAN_M
from ....generators.views.props import POSES
from .remains import PROPS, curves_of

# How far a curve without a ribbon lies above its path, and a ribbon at most, in widths.
_WIRE_LIFT_M, _RIBBON_LIFT = 0.1, 0.1
# Modules whose ends are this close belong to one bridge or wall.
_JOINT_M = 0.05
# A ribbon this far under the ground is in a tunnel.
_BURIED_M = 0.5


def poses_of(remains: Arrays, kind: str, grid: Grid) -> Any:
    """Return the `POSES` of a kind of prop, from the map's south-west corner."""
    poses = POSES.read({POSES.name: remains.get(f"{PROPS}.{kind}", np.empty((0, 1), np.float32))})
    poses.x, poses.y = poses.x + grid.centre_m[0], poses.y + grid.centre_m[1]
    return poses


def at_places(values: np.ndarray, period: Grid, places: np.ndarray) -> np.ndarray:
    """Like `sample_at`, for places that the user may have moved off the map."""
    return sample_at(values, period, clamp_to_map(places, period))


def nearest(places: np.ndarray, others: np.ndarray, period: Grid) -> np.ndarray:
    """Return the index of the nearest of `others` to each place, or NONE if there are none."""
    if not len(others):
        return np.full(len(places), NONE)
    return distance(places[:, None], others, period).argmin(axis=1)


def _splines(remains: Arrays, kind: str, period: Grid) -> list[tuple[np.ndarray, Any]]:
    """Return each line's points and row, joined again where a wrapping edge had split it."""
    table, found = curves_of(kind), list[tuple[np.ndarray, Any]]()
    for points, row in zip(table.lines(remains), table.read(remains), strict=True):
        if len(points := points + period.centre_m) < 2:
            continue
        end, start = places_of(found[-1][0][-1:] if found else points[:1]), places_of(points[:1])
        if distance(end, start, period) < 2 * period.cell_m + row.width_m < abs(end - start):
            points = np.vstack([found.pop()[0], points])
        found.append((points, row))
    return found


def _on_ground(points: np.ndarray, period: Grid, arrays: Arrays) -> np.ndarray:
    places = wrap_onto_map(clamp_to_map(places_of(points), period), period)
    z = surface_of(period.closed(), arrays).ground(places.real, places.imag)[0]
    return np.c_[places.real, places.imag, z]


def recover_paths(remains: Arrays, arrays: Arrays, recipe: Recipe, period: Grid) -> Arrays:
    """Return the arrays of `PATHS`. `arrays` holds the maps and the sites."""
    sites, lines, rows = SITES.read(arrays), [], []
    towns = np.flatnonzero(sites.kind == Site.TOWN)
    squares = sites.x[towns] + 1j * sites.y[towns]
    for way in (Way.PATH, Way.ROAD, Way.STREET):
        splines = _splines(remains, way.key, period)
        has_ribbons = len(arrays["mesh.vertices"]) or any(row.year != NONE for _, row in splines)
        for points, row in splines:
            line = _on_ground(points, period, arrays)
            if has_ribbons:
                is_raised = points[:, 2] > line[:, 2] + _RIBBON_LIFT * row.width_m
                is_raised |= points[:, 2] < line[:, 2] - _BURIED_M
                line[is_raised, 2] = points[is_raised, 2]
            else:
                line[:, 2] = points[:, 2] - _WIRE_LIFT_M
            ends, numbers = places_of(line[[0, -1]]), np.full(2, NONE)
            if way == Way.PATH:
                numbers = at_places(arrays["region"], period, ends)
            elif len(towns):
                near = nearest(ends[[0, 0]] if way == Way.STREET else ends, squares, period)
                is_there = distance(ends, squares[near], period) < sites.radius_m[towns[near]]
                numbers = np.where(is_there | (way == Way.STREET), towns[near], NONE)
            lines.append(line)
            rows.append((way, row.width_m, *numbers, row.year))
    if not rows:
        return {}
    columns = dict(
        zip(("kind", "width_m", "start", "end", "year"), np.transpose(rows), strict=True)
    )
    return PATHS.to_arrays(lines, **columns, max_grade=recipe["paths.max_grade"])


def _chains(poses: Any, period: Grid) -> list[tuple[np.ndarray, Any]]:
    """Return the joints, as x + iy, and the poses of each run of modules that lie end to end."""
    half = 0.5j * np.exp(1j * poses.yaw) * poses.scale_y * np.cos(poses.pitch) * SPAN_M
    starts, ends = poses.x + 1j * poses.y - half, poses.x + 1j * poses.y + half
    breaks = np.flatnonzero(distance(starts[1:], ends[:-1], period) > _JOINT_M) + 1
    runs = np.split(np.arange(len(poses)), breaks) if len(poses) else []
    return [(wrap_onto_map(np.r_[starts[run[0]], ends[run]], period), poses[run]) for run in runs]


def recover_crossings(remains: Arrays, arrays: Arrays, period: Grid) -> Arrays:
    """Return `CROSSINGS`, each on the path of its year that passes nearest to both of its ends."""
    if not (lines := PATHS.lines(arrays)):
        return {}
    years, rows = PATHS.read(arrays).year, []
    for kind in ("bridge", "ford"):
        for joints, poses in _chains(poses_of(remains, kind, period), period):
            gaps = [distance(joints[[0, -1], None], places_of(line), period) for line in lines]
            misfits = [each.min(axis=1).sum() for each in gaps] + (years != poses.year[0])
            # Paths may share a bridge, and each has its own modules on it.
            for path in np.argsort(misfits, kind="stable"):
                row = [path, *sorted(gaps[path].argmin(axis=1)), kind == "bridge"]
                if row not in rows:
                    rows += [row] * int(row[1] < row[2] and misfits[path] < period.cell_m + 1)
                    break
    return {CROSSINGS.name: np.array(sorted(rows), np.float32).reshape(-1, 4)}


def recover_structures(remains: Arrays, arrays: Arrays, period: Grid) -> Arrays:
    """Return `STRUCTURES`: the stretches of paths that run along a lining or a deck."""
    rows = []
    for kind in ("tunnel", "viaduct"):
        if not len(poses := poses_of(remains, kind, period)):
            continue
        tree, is_taken = KDTree(np.c_[poses.x, poses.y, poses.z]), np.zeros(len(poses), bool)
        reach_m = SPAN_M * float(np.median(poses.scale_y))
        for path, line in enumerate(PATHS.lines(arrays)):
            away_m, module = tree.query(line, distance_upper_bound=reach_m)
            for (run,) in ndimage.find_objects(ndimage.label(np.isfinite(away_m))[0]):
                first, last = max(run.start - 1, 0), min(run.stop, len(line) - 1)
                rows.append((path, first, last, kind == "tunnel", is_taken[module[run]].all()))
                is_taken[module[run].min() : module[run].max() + 1] = True
    return {STRUCTURES.name: np.array(sorted(rows), np.float32)} if rows else {}


def recover_walls(remains: Arrays, arrays: Arrays, period: Grid) -> Arrays:
    """Return the arrays of `WALLS`. A wall has the highest lock of the regions beside it."""
    chains, lines, numbers = _chains(poses_of(remains, "wall", period), period), [], []
    locks = np.r_[0, REGIONS.read(arrays).lock]
    for joints, _ in chains:
        lines.append(_on_ground(np.c_[joints.real, joints.imag], period, arrays))
        around = joints[:, None] + 2 * period.cell_m * 1j ** np.arange(4)
        numbers.append(
            np.median(locks[at_places(arrays["region"], period, around)].max(axis=1)) // 1
        )
    scales = [poses.scale_x[0] for _, poses in chains]
    return WALLS.to_arrays(lines, lock=numbers, scale=scales) if chains else {}


def recover_migrations(remains: Arrays, arrays: Arrays, period: Grid) -> Arrays:
    """Return the arrays of `MIGRATIONS`. Each route starts at its herd."""
    sites = SITES.read(arrays)
    herds = np.flatnonzero(sites.kind == Site.HERD)
    lines = [_on_ground(each, period, arrays) for each, _ in _splines(remains, "migration", period)]
    if not lines or not len(herds):
        return {}
    starts = places_of(np.array([line[0] for line in lines]))
    own = nearest(starts, sites.x[herds] + 1j * sites.y[herds], period)
    return MIGRATIONS.to_arrays(lines, herd=herds[own])
