"""Cells, provinces, herds' routes and history, as lists of features.json."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from ..algorithms.planar.outlines import outlines
from ..algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ..core.grid import Grid
from ..core.stage import Arrays
from ..gameplay.strategy.cells import cell_sides
from ..gameplay.strategy.provinces import province_field
from ..schema.biomes import Biome
from ..schema.features import Feature, to_json_floats
from ..schema.play_kinds import VARIANTS, Resource, banner
from ..schema.play_tables import (
    BORDERS,
    CELLS,
    FACTIONS,
    MIGRATIONS,
    NONE,
    PEOPLES,
    PROVINCES,
    int_or_none,
    position_of,
)


def faction_details(arrays: Arrays) -> dict[int, Feature]:
    """Return what each faction's home holds, keyed by its start's row in `SITES`.

    `score` averages land, water and resources, each relative to the mean of all homes.
    """
    rows = FACTIONS.read(arrays)
    if not len(rows):
        return {}
    measures = np.array([rows.land_m2, rows.water_m2, rows.resources], float)
    measures = measures[measures.any(axis=1)]
    scores = (measures / measures.mean(axis=1, keepdims=True)).mean(axis=0)
    return {
        int(row.site): {
            **{name: to_json_floats(row[name]) for name in ("home_m", "land_m2", "water_m2")},
            "resources": int(row.resources),
            "score": to_json_floats(score),
        }
        for row, score in zip(rows, scores, strict=True)
    }


def _cells(grid: Grid, arrays: Arrays) -> Iterator[Feature]:
    if not len(cells := CELLS.read(arrays)):
        return
    sides = cell_sides(arrays, grid)
    corners = wrap_onto_map(clamp_to_map(sides.start, grid), grid)
    z = sum(sample_at(arrays[name], grid, corners) for name in ("height", "water_depth"))
    points, others = (
        to_json_floats(np.column_stack([corners.real, corners.imag, z])),
        sides.other.tolist(),
    )
    firsts = np.searchsorted(sides.cell, np.arange(len(cells) + 1)).tolist()
    for number, row in enumerate(cells):
        own = slice(firsts[number], firsts[number + 1])
        yield {
            "id": number,
            "position": position_of(row),
            "height_m": to_json_floats(row.z),
            **{name: to_json_floats(row[name]) for name in ("temperature_c", "rain_mm", "land")},
            "biome": Biome(int(row.biome)).key,
            "neighbours": sorted(set(others[own]) - {NONE, number}),
            "people": int_or_none(row.people),
            "year": int_or_none(row.year),
            "points": points[own] + points[own][:1],
        }


def _provinces(grid: Grid, arrays: Arrays) -> Iterator[Feature]:
    rows = enumerate(PROVINCES.read(arrays), start=1)
    sets = groupby(rows, lambda each: (Resource(int(each[1].resource)), int(each[1].layer)))
    for (resource, layer), own in sets:
        field = arrays[province_field(resource, layer)]
        rings = outlines(field, grid.closed(), arrays)
        cells = np.zeros(len(CELLS.read(arrays)), np.uint8)
        cells[arrays["cell"][field > 0]] = field[field > 0]
        for number, row in own:
            variant = VARIANTS[resource][int(row.variant)].name
            yield {
                "name": variant,
                "resource": resource.key,
                "variant": variant,
                "layer": layer + 1,
                "position": position_of(row),
                "cells": np.flatnonzero(cells == number).tolist(),
                "points": to_json_floats(next(iter(rings.get(number, [])), [])),
            }


def _borders(arrays: Arrays) -> Iterator[Feature]:
    for row, line in zip(BORDERS.read(arrays), BORDERS.lines(arrays), strict=True):
        years = {name: int_or_none(row[name]) for name in ("people", "other", "year", "until")}
        yield years | {"points": to_json_floats(line)}


def strategy_features(grid: Grid, arrays: Arrays) -> dict[str, list[Feature]]:
    routes = zip(MIGRATIONS.read(arrays), MIGRATIONS.lines(arrays), strict=True)
    return {
        "cells": list(_cells(grid, arrays)),
        "provinces": list(_provinces(grid, arrays)),
        "migrations": [
            {"herd": int_or_none(row.herd), "points": to_json_floats(line)} for row, line in routes
        ],
        "peoples": [
            {"cell": int(row.cell), "position": position_of(row), "colour": banner(n)}
            for n, row in enumerate(PEOPLES.read(arrays))
        ],
        "borders": list(_borders(arrays)),
    }
