"""How many of each species a place holds, from its biome, slope, height and moisture."""

from collections.abc import Iterator

import numpy as np

from ..colour.bands import Band
from ..dunes.stage import dune_cover
from ..grid import Grid, blur, smoothstep
from ..noise.perlin import perlin
from ..packing import unpack
from ..seeds import derive
from ..stage import Arrays, Stage
from ..water.kinds import Water
from .settings import ScatterSettings
from .species import SPECIES, Storey

_MASK = "file.scatter.density_mask"
_SHORE_M, _MEADOW_M = 5, 140
READS = (
    *("slope", "water_kind", "temperature", "moisture", "forest", "band", "rock", "snow", "sand"),
    *("work.beach", "work.boggy", "work.vigour", "work.plenty", "work.clearance", "work.glades"),
    *("coarse.flora", "coarse.beach_flora"),
)


def _plenty(settings: ScatterSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    plenty = np.ones(grid.shape, np.float32)
    if settings.paint:
        plenty += grid.drape(np.nan_to_num(unpack(settings.paint))).clip(-1, 1)
    if arrays[_MASK].size:
        plenty *= grid.drape(arrays[_MASK]).clip(0, 1)
    return {"work.plenty": plenty}


# Before the biomes, so that the colour of the forest's floor follows the paint too.
PLENTY = Stage(
    "scatter", ScatterSettings, (_MASK,), ("work.plenty",), _plenty, lambda settings: settings.paint
)


def densities(
    settings: ScatterSettings, grid: Grid, seed: int, arrays: Arrays
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each species with a map of its number per hectare."""
    forest, band, moisture = arrays["forest"], arrays["band"], arrays["moisture"]
    plenty, rock, beach = arrays["work.plenty"].clip(max=1), arrays["rock"], arrays["work.beach"]
    steepest = settings.slope_degrees
    footing = smoothstep(steepest + 1e-3, steepest - 4, arrays["slope"]) * (band != Band.WATER)
    footing *= 1 - smoothstep(0.2, 0.6, arrays["snow"])
    dunes, glades = dune_cover(arrays), arrays["work.glades"]
    if glades.size:
        footing *= smoothstep(0, 0.5 * grid.cell_m, arrays["work.clearance"])
    soil = footing * smoothstep(0.75, 0.25, rock) * (1 - np.float32(0.97) * dunes)
    inland, open_land = soil * (1 - beach), (1 - forest) * plenty
    # Only the top of a beach, and only a warm one, bears plants.
    strand = soil * beach * (1 - beach) * 4 * smoothstep(18, 23, arrays["temperature"]) * plenty
    *mixes, lone = arrays["coarse.flora"]
    *beach_mixes, beach_lone = arrays["coarse.beach_flora"]
    trees = inland * (forest + grid.resample(lone) * open_land * arrays["work.vigour"])
    edge = 4 * forest * (1 - forest)

    def patches(name: str) -> np.ndarray:
        width_m = max(_MEADOW_M, 4 * grid.cell_m)
        return smoothstep(-0.5, 1.1, perlin(grid, derive(seed, name), width_m, 3, 0.7))

    def habitat(name: str) -> np.ndarray:
        match name:
            case "birch":
                return trees * (np.float32(0.4) + edge + moisture * moisture)
            case "rock":
                return footing * plenty * (np.float32(0.1) + np.float32(0.9) * rock) * (1 - dunes)
            case "cactus":
                return inland * open_land * (1 - moisture)
            case "bush":
                hardy = footing * (1 - beach) * (1 - np.float32(0.97) * dunes) * (1 - 0.7 * rock)
                return hardy * (np.float32(0.22) * plenty + np.float32(0.8) * edge)
            case "grass":
                return inland * plenty * (1 - dunes) * (1 - np.float32(0.7) * forest)
            case "flowers":
                return inland * open_land * patches(name)
            case "reeds":
                fresh = (arrays["water_kind"] > Water.SEA).astype(np.float32)
                shore = smoothstep(0.03, 0.25, blur(fresh, max(_SHORE_M, grid.cell_m), grid))
                wet = np.maximum(
                    shore * min(1, 3 * _SHORE_M / grid.cell_m), arrays["work.boggy"] / 5
                )
                return inland * plenty * wet * patches(name) * smoothstep(22, 10, arrays["slope"])
        return trees

    for (name, species), mix, on_beach in zip(SPECIES.items(), mixes, beach_mixes, strict=True):
        amount = np.float32(getattr(settings, species.amount))
        found = np.zeros(grid.shape, np.float32)
        if amount and mix.any():
            found = habitat(name) * grid.resample(amount * mix)
        if on_beach and name != "rock":
            found += strand * (
                amount * on_beach * (beach_lone if species.storey == Storey.CANOPY else 1)
            )
        elif name == "rock":
            found *= 1 + beach * (on_beach - 1)
        if glades.size and species.storey != Storey.HERBS:
            found *= 1 - np.float32(0.7) * glades
        yield name, found
