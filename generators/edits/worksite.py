"""What the builder of a placed thing works with. The builders are in the folder `things`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..algorithms.planar.polylines import clamp_to_map, wrap_onto_map
from ..core.seeds import derive_seed
from ..core.stage import Arrays
from ..pipeline.surface import seed_of
from ..pipeline.world import World
from ..schema.play_tables import Table
from ..terrain.geology.rock import Geology
from ..terrain.layers.layer import Layer
from ..terrain.layers.stage import LATE_LAYERS
from ..terrain.layers.things import CannotPlace
from .area import Area
from .draft import Change, Draft, Maps
from .features import tables_following
from .ground import Settle, change_of
from .rows import Rows, appended
from .strokes import Spring, Stroke
from .surface import Climate
from .water import settled_water


class Worksite:
    """The draft while one thing is built on it.

    Places are x + iy in metres from the map's south-west corner. The thing is built again when an
    earlier edit changes an area that it has read, so a builder gets its areas from `area`.
    """

    def __init__(
        self,
        layer: Layer,
        base: World,
        draft: Draft,
        climate: Climate,
        geology: Geology,
        extra_m: float,
    ) -> None:
        self.layer, self.draft, self.climate, self.geology = layer, draft, climate, geology
        self.recipe, self.grid = base.recipe, draft.maps["height"].grid
        self.seed = derive_seed(seed_of(LATE_LAYERS, base.recipe), f"{layer.kind} {layer.seed}")
        # How much wider the margin is for a low-poly world's facets.
        self.extra_m = extra_m
        self.read: list[Area] = []
        self.notes: list[str] = []
        self._base, self._start = base, draft
        self._rows: Arrays = {}

    def place(self, x_m: float, y_m: float) -> complex:
        """Return the place of a point that is given from the map's middle."""
        grid = self.grid
        place = np.array([complex(x_m + grid.width_m / 2, y_m + grid.length_m / 2)])
        if clamp_to_map(place, grid) != place:
            raise CannotPlace(
                f"It lies off the map, which reaches {grid.width_m / 2:.0f} m east and west of its"
                f" middle and {grid.length_m / 2:.0f} m north and south. Move it onto the land."
            )
        return complex(wrap_onto_map(place, grid)[0])

    def describe(self, place: complex) -> str:
        """Return a place for a message, as the artist counts it."""
        x, y = place.real - self.grid.width_m / 2, place.imag - self.grid.length_m / 2
        return f"x {round(x)} m, y {round(y)} m"

    def area(self, places: np.ndarray | complex, reach_m: float) -> Area:
        """Return the area for a footprint that keeps within `reach_m` of some places."""
        grid, given = self.grid, np.ravel(places)
        cells = int(np.ceil(reach_m / grid.cell_m)) + 1
        spans = []
        for along, count, wraps in zip(
            (given.imag, given.real), grid.shape, grid.wrap, strict=True
        ):
            steps = np.arange(-min(cells, count), min(cells, count) + 1)
            index = np.unique(np.rint(along / grid.cell_m).astype(int))[:, None] + steps
            spans.append(index % count if wraps else index.clip(0, count - 1))
        self.read.append(area := Area.around(grid, spans[0], spans[1], self.extra_m))
        return area

    def whole_map(self) -> Area:
        """Return the area of all samples. Any earlier edit then has the thing built again."""
        self.read.append(area := Area(self.grid, *map(range, self.grid.shape)))
        return area

    def maps(self, area: Area) -> Maps:
        """Return the maps as they are now, with what this thing has laid so far."""
        return Maps(self.draft.maps, area)

    def places(self, area: Area) -> np.ndarray:
        """Return the place of each of an area's samples."""
        rows, columns = area.index
        return (columns + 1j * rows[:, None]) * self.grid.cell_m

    def sample(self, name: str, places: np.ndarray) -> np.ndarray:
        """Return a map's nearest sample to each place."""
        cells = np.array([places.imag, places.real]) / self.grid.cell_m
        return self.draft.maps[name][self.grid.nearest(cells)]

    def ground(self, places: np.ndarray) -> np.ndarray:
        """Return the height of the ground as it is drawn now."""
        return self.draft.ground(places, self.climate.context.facets)

    @property
    def tables(self) -> Arrays:
        """Return the tables of the base and of earlier things, as this thing found them."""
        facets = self.climate.context.facets
        return tables_following(self._base, self._start.tables, self._start, facets)

    def next_row(self, table: Table) -> int:
        """Return the number that the next row added to a table will have."""
        return len(self.draft.tables.get(table.name, ()))

    def add_rows(self, rows: Arrays) -> None:
        """Add rows to some tables, at their finished heights.

        Add them before the stroke that they lie in, which then paints them and clears their plants.
        """
        self._rows = appended(self._rows, rows)
        self.draft = replace(self.draft, tables=appended(self._start.tables, self._rows))

    def stroke(
        self,
        area: Area,
        footprint: np.ndarray,
        height: np.ndarray,
        *,
        is_level: np.ndarray | None = None,
        is_exact: np.ndarray | None = None,
        opacity: np.ndarray | None = None,
        springs: Sequence[Spring] = (),
        vertices: np.ndarray | None = None,
    ) -> Stroke:
        """Return a stroke that gives the samples of `footprint` these heights. See `Stroke`."""
        none = np.zeros(area.shape, bool)
        return Stroke(
            self.layer,
            area,
            footprint,
            height.astype(np.float32),
            (footprint if opacity is None else opacity).astype(np.float32),
            none if is_level is None else is_level,
            none if is_exact is None else is_exact,
            list(springs),
            self.extra_m,
            vertices,
        )

    def lay(self, stroke: Stroke, settle: Settle = settled_water) -> None:
        """Lay a stroke, with the water, the surface and the plants that follow from it."""
        self.apply(change_of(stroke, self.draft, self.climate, self.geology, settle))

    def apply(self, change: Change) -> None:
        """Lay a change that the builder has worked out itself, as with `ground.finished`."""
        self.draft = self.draft.changed(change)

    def note(self, text: str) -> None:
        """Warn the artist that the thing was built, but not quite as asked."""
        self.notes.append(text)

    def added_rows(self) -> Rows | None:
        """Return the thing's rows, lowered as `Draft.tables` holds them."""
        if not self._rows:
            return None
        facets = self.climate.context.facets
        lowered = tables_following(self._base, self.draft.tables, self.draft, facets, sign=-1)
        own = {n: lowered[n][len(lowered[n]) - len(each) :] for n, each in self._rows.items()}
        return Rows(own, self._start.rows)
