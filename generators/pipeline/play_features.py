"""A world's tables as the lists of features.json. docs/formats.md describes each."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..algorithms.planar.outlines import outlines
from ..core import portable
from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.biomes import Biome
from ..schema.features import Feature, to_json_floats
from ..schema.pavements import Surface
from ..schema.play_kinds import VARIANTS, Difficulty, Resource, Site, Way
from ..schema.play_tables import (
    CROSSINGS,
    NAVIGATION_TRIANGLES,
    NAVIGATION_VERTICES,
    NONE,
    PATHS,
    REGIONS,
    SITES,
    STRUCTURES,
    WALLS,
    bearing_degrees,
    int_or_none,
    position_of,
)
from .strategy_features import faction_details, strategy_features


def _regions(grid: Grid, arrays: Arrays) -> Iterator[Feature]:
    if "region" not in arrays:
        return
    paths, rings = PATHS.read(arrays), outlines(arrays["region"], grid.closed(), arrays)
    ends = np.c_[paths.start, paths.end][paths.kind == Way.PATH].astype(int)
    rows = REGIONS.read(arrays)
    sizes = np.bincount(grid.wrap.open(arrays["region"]).ravel(), minlength=len(rows) + 1)
    for number, row in enumerate(rows, start=1):
        yield {
            "name": f"region {number}",
            "id": number,
            "position": position_of(row),
            "biome": Biome(int(row.biome)).key,
            "base_height_m": to_json_floats(row.base_m),
            "area_m2": to_json_floats(sizes[number] * grid.cell_m**2),
            "difficulty": Difficulty(int(row.difficulty)).key,
            "score": to_json_floats(row.score),
            "lock": int(row.lock),
            "neighbours": sorted(set(ends[:, ::-1][ends == number].tolist()) - {number}),
            "points": to_json_floats(next(iter(rings.get(number, [])), [])),
        }


def _paths(grid: Grid, arrays: Arrays) -> Iterator[Feature]:
    for row, line in zip(PATHS.read(arrays), PATHS.lines(arrays), strict=True):
        east, north, rise = np.diff(line.astype(float), axis=0).T
        runs_m, kind = portable.hypot(*grid.shortest(east, north)), Way(int(row.kind))
        ends = [int(row.start), int(row.end)]
        yield {
            "kind": kind.key,
            **({"regions": ends} if kind == Way.PATH else {"towns": sorted(set(ends) - {NONE})}),
            "width_m": to_json_floats(row.width_m),
            **({"surface": Surface(int(row.surface)).key} if row.surface else {}),
            "length_m": to_json_floats(runs_m.sum()),
            "max_grade": round(float(row.max_grade), 6),
            "steepest": to_json_floats((abs(rise) / runs_m.clip(1e-9)).max()),
            "year": int_or_none(row.year),
            "points": to_json_floats(line),
        }


def _stretch(line: np.ndarray, path: int, first: int, last: int) -> Feature:
    points = to_json_floats(line[first : last + 1])
    return {"path": path, "position": points[len(points) // 2], "points": points}


def _structures(arrays: Arrays, tunnels: bool) -> Iterator[Feature]:
    lines, kind = PATHS.lines(arrays), "tunnel" if tunnels else "viaduct"
    for path, first, last, is_tunnel, repeat in STRUCTURES.read_rows(arrays).astype(int).tolist():
        if is_tunnel == tunnels and not repeat:
            yield {"kind": kind, **_stretch(lines[path], path, first, last)}


def _crossings(arrays: Arrays) -> Iterator[Feature]:
    lines = PATHS.lines(arrays)
    for path, first, last, is_bridge in CROSSINGS.read_rows(arrays).astype(int).tolist():
        yield {
            "kind": "bridge" if is_bridge else "ford",
            **_stretch(lines[path], path, first, last),
        }
    yield from _structures(arrays, tunnels=False)


def _site_details(kind: Site, row: Any) -> Feature:
    """Return the keys that a site has because of its kind."""
    variant, owner = int(row.variant), int_or_none(row.owner)
    match kind:
        case Site.FACTION:
            return {"kind": "start", "faction": owner}
        case Site.TOWN:
            return {
                "people": owner,
                "year": int_or_none(row.year),
                "score": to_json_floats(row.score),
            }
        case Site.BUILDING:
            return {"town": owner, "variant": variant, "year": int_or_none(row.year)}
        case Site.SPAWNER:
            return {"difficulty": Difficulty(variant + 1).key, "score": to_json_floats(row.score)}
        case Site.GATE:
            return {"lock": variant + 1, "path": owner}
        case Site.KEY:
            return {"lock": variant + 1, "score": to_json_floats(row.score)}
        case Site.DUNGEON:
            return {"score": to_json_floats(row.score), "cave": owner}
        case Site.START:
            return {}
    resource = Resource(kind - Site.GRASS_NODE)
    return {
        "kind": "herd" if kind == Site.HERD else "resource",
        "resource": resource.key,
        "variant": VARIANTS[resource][variant].name,
        "province": owner,
    }


def _sites(arrays: Arrays) -> dict[str, list[Feature]]:
    found: dict[str, list[Feature]] = {"sites": [], "buildings": []}
    factions = faction_details(arrays)
    for number, row in enumerate(SITES.read(arrays)):
        kind = Site(int(row.kind))
        found["buildings" if kind == Site.BUILDING else "sites"].append(
            {
                "kind": kind.key,
                "id": number,
                "position": position_of(row),
                "yaw_degrees": to_json_floats(bearing_degrees(float(row.yaw))),
                "radius_m": to_json_floats(row.radius_m),
                "region": int(row.region) or None,
                **_site_details(kind, row),
                **factions.get(number, {}),
            }
        )
    found["sites"].sort(key=lambda site: site["kind"] != "start")
    return found


def _navigation(arrays: Arrays) -> Iterator[Feature]:
    if NAVIGATION_TRIANGLES in arrays:
        triangles = arrays[NAVIGATION_TRIANGLES].tolist()
        yield {"vertices": to_json_floats(arrays[NAVIGATION_VERTICES]), "triangles": triangles}


def play_features(grid: Grid, arrays: Arrays) -> dict[str, list[Feature]]:
    """Return `paths` and `sites`, and those of the other lists that are not empty."""
    found = {
        "paths": list(_paths(grid, arrays)),
        **_sites(arrays),
        "crossings": list(_crossings(arrays)),
        "tunnels": list(_structures(arrays, tunnels=True)),
        "walls": [
            {"lock": int(row.lock), "points": to_json_floats(line)}
            for row, line in zip(WALLS.read(arrays), WALLS.lines(arrays), strict=True)
        ],
        "regions": list(_regions(grid, arrays)),
        **strategy_features(grid, arrays),
        "navigation": list(_navigation(arrays)),
    }
    return {name: each for name, each in found.items() if each or name in ("paths", "sites")}
