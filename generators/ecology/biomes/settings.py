"""The settings of the biomes. Each cell of their table is one, such as `desert_cactus`."""

from collections.abc import Iterator
from dataclasses import dataclass, make_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.settings import Settings, colour, metres, number, setting
from ...schema.biomes import LANDS, Biome
from ...schema.species import SOWN, label
from .table import LANDFORMS, TABLE


@dataclass(frozen=True)
class _Shared(Settings):
    """The settings outside the table. `BiomeSettings` adds one for each cell of the table."""

    section = "biomes"

    forest: float = number(
        0.62, 0, 1, "Forest Cover", "The share of the land that is wooded, where trees can grow"
    )
    tree_line_c: float = number(
        4, -20, 40, "Tree Line", "No tree grows where the year is colder than this", unit="°C"
    )
    blend: float = number(0.4, 0, 1, "Blend", "How gradually one biome turns into the next")
    shaping: float = number(
        0, 0, 1, "Shape the Land", "How far each biome gives the land its own landform"
    )
    shaping_m: float = metres(
        0,
        0,
        100_000,
        "Foothills",
        "The distance over which landforms meet. 0 is a sixth of the map",
        only_if=(("biomes.shaping", True),),
    )
    map: str = setting(
        "file", "", "Biome Map", "An image over the map in the biomes' map colours. Black is unset"
    )
    paint: str = setting("raster", "", "Paint", "Biomes painted in Blender, by number. 0 is unset")

    def column(self, name: str) -> np.ndarray:
        """Return one column of the table, with an entry for each of `LANDS`."""
        return np.array([getattr(self, f"{biome.key}_{name}", 0) for biome in LANDS])


def _cells(biome: Biome) -> Iterator[tuple[str, Any]]:
    """Yield the column's name and the setting for each cell in a biome's row."""
    row = TABLE[biome]
    if biome != Biome.BEACH:
        yield "occurs", setting("switch", True, "Occurs", "Whether the climate may choose it")
        yield (
            "temperature_c",
            number(row.temperature_c, -60, 60, "Temperature", "Its ideal yearly mean", unit="°C"),
        )
        yield (
            "rain_mm",
            number(row.rain_mm, 10, 20_000, "Rain", "Its ideal rain in a year", unit="mm"),
        )
        yield "colour", colour(row.colour, "Colour", "The colour of its open ground")
        yield (
            "tint",
            number(row.tint, 0, 1, "Tint", "How far its colour replaces that of the greenery"),
        )
        yield "woods", number(row.woods, 0, 5, "Woods", "At 1 it has the Forest Cover, at 0 none")
        yield (
            "landform",
            setting(
                "choice",
                row.landform,
                "Landform",
                "The form that it gives the land, if biomes shape it",
                choices=LANDFORMS,
            ),
        )
    yield (
        "lone_trees",
        number(
            100 * row.lone_trees,
            0,
            100,
            "Lone Trees",
            "Trees in the open, against those in forest",
            unit="%",
        ),
    )
    for name, species in SOWN.items():
        help = f"A factor on the number of {species.amount} in Scatter"
        yield name, number(row.mix.get(name, 0), 0, 10, label(name), help)


# The names of each biome's settings, by column.
CELLS = {biome: {name: f"{biome.key}_{name}" for name, _ in _cells(biome)} for biome in LANDS}
IN_TABLE = {name for cells in CELLS.values() for name in cells.values()}


def in_columns(*columns: str) -> list[str]:
    """Return the names of the settings in some columns of the table."""
    return [cells[column] for cells in CELLS.values() for column in columns if column in cells]


# The class is built at run time, so a type checker sees only its shared settings.
if TYPE_CHECKING:
    BiomeSettings = _Shared
else:
    BiomeSettings = make_dataclass(
        "BiomeSettings",
        [(CELLS[biome][name], Any, cell) for biome in LANDS for name, cell in _cells(biome)],
        bases=(_Shared,),
        namespace={"__module__": __name__},
        frozen=True,
    )
