"""Rounds secondary maps, whose meaningless low bits would be a third of a stored base.

These are stages, so that every route to a world has the same numbers. They come after all that
shapes the land or chooses a biome, and before all that `resurface` may run again on those maps.
"""

from ..core.grid import Grid
from ..core.rounding import to_bits
from ..core.stage import Arrays, Stage


def _rounding(name: str, label: str, bits: int, *maps: str) -> Stage:
    """Return a stage that rounds maps to some significant bits."""

    def run(grid: Grid, seed: int, arrays: Arrays) -> Arrays:
        return {each: to_bits(values, bits) for each, values in arrays.items()}

    return Stage(id=name, label=label, seed_key=name, run=run, updates=maps)


TEMPERATURE_ROUNDING = _rounding("climate.rounding", "Rounding temperatures", 14, "temperature")
ROUNDING = _rounding(
    "relief.rounding",
    "Rounding",
    11,
    *("drainage", "flow", "wear", "rain", "hardness", "deposit", "moisture"),
)
