"""Keeps the user's snow mask with the base, so that snow can be laid again without the file."""

from ...core.fields import Field
from ...core.grid import Grid
from ...core.rounding import to_step
from ...core.stage import Arrays, Stage
from .settings import SnowSettings

_MASK = "file.snow.mask"


def _run(settings: SnowSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if _MASK not in arrays:
        return {}
    return {"base.snow_mask": to_step(grid.drape(arrays[_MASK]).clip(0, 1), 1 / 256)}


SNOW_MASK = Stage(
    id="snow.mask",
    label="Snow mask",
    seed_key="snow",
    run=_run,
    settings=(SnowSettings.only("mask"),),
    reads=(_MASK,),
    creates=(Field("base.snow_mask", "The share of the snow that `snow.mask` lets fall"),),
)
