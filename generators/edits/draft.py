"""A base while edits are laid on it, and what each of them changes."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..algorithms.mesh.surface import Facets
from ..algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ..core.patched import Patched, Piece, drawn_heights
from ..core.stage import Arrays
from .area import Area
from .courses import Course, Splice, spliced
from .rows import Rows, appended, renumbered


class Maps(dict[str, np.ndarray]):
    """A draft's maps in one area, each read when it is first used."""

    def __init__(self, maps: dict[str, Patched], area: Area) -> None:
        super().__init__()
        self._maps, self._area = maps, area

    def __missing__(self, name: str) -> np.ndarray:
        self[name] = self._maps[name].window(*self._area.index)
        return self[name]

    def __contains__(self, name: object) -> bool:
        return name in self._maps


@dataclass(frozen=True, eq=False)
class Change:
    """All that one stroke changes."""

    area: Area
    # The samples that may differ from before.
    reach: np.ndarray
    maps: dict[str, np.ndarray]
    # For each species: the plants that now stand on the samples of `reach`.
    plants: dict[str, np.ndarray]
    splices: list[Splice] = field(default_factory=list)
    # Of low-poly land: the indices of some vertices, and their new heights.
    vertices: tuple[np.ndarray, np.ndarray] | None = None


@dataclass(frozen=True, eq=False)
class Draft:
    """It shares the base's arrays, so making one costs next to nothing."""

    maps: dict[str, Patched]
    plants: dict[str, np.ndarray]
    rivers: list[Course]
    vertices: np.ndarray
    # The base's tables, and then the `rows` of placed things. Their heights are those that they
    # would have on the base's land: `features.tables_following` gives the present ones.
    tables: Arrays
    changes: tuple[Change, ...] = ()
    rows: tuple[Rows, ...] = ()

    def ground(self, places: np.ndarray, facets: Facets | None) -> np.ndarray:
        """Return the height of the ground as it is drawn. `facets` are the base's."""
        heights, flat = self.maps["height"], np.ravel(places).astype(complex)
        if facets is None:
            return drawn_heights(heights, flat).reshape(np.shape(places))
        flat = wrap_onto_map(clamp_to_map(flat, heights.grid), heights.grid)
        z = facets.with_heights(self.vertices).ground(flat.real, flat.imag)[0]
        return z.reshape(np.shape(places))

    def has_things(self, of_base: Arrays) -> bool:
        """Tell whether its tables have more rows than the base's."""
        return any(len(rows) > len(of_base.get(name, ())) for name, rows in self.tables.items())

    def with_rows(self, rows: Rows) -> "Draft | None":
        """Return the draft with a thing's rows, or None if they name a row that is gone."""
        if (own := renumbered(rows, self.tables, self.rows)) is None:
            return None
        return replace(self, tables=appended(self.tables, own), rows=(*self.rows, rows))

    def plants_on(
        self, species: str, area: Area, mask: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices and the area's own places of the plants on a mask's samples."""
        inside, places = area.locate(self.plants[species])
        on_mask = sample_at(mask, area.own, places)
        return inside[on_mask], places[on_mask]

    def changed(self, change: Change) -> "Draft":
        area, maps, plants, vertices = change.area, dict(self.maps), {}, self.vertices
        for name, values in change.maps.items():
            maps[name] = maps[name].with_piece(Piece(area.rows.start, area.columns.start, values))
        for species, rows in change.plants.items():
            is_kept = np.ones(len(self.plants[species]), bool)
            is_kept[self.plants_on(species, area, change.reach)[0]] = False
            plants[species] = np.vstack([self.plants[species].compress(is_kept, axis=0), rows])
        if change.vertices:
            vertices = vertices.copy()
            vertices[change.vertices[0], 2] = change.vertices[1]
        return replace(
            self,
            maps=maps,
            plants=self.plants | plants,
            rivers=spliced(self.rivers, change.splices),
            vertices=vertices,
            changes=(*self.changes, change),
        )
