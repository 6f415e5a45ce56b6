"""The density of each species, from the biome, the ground cover, the slope and the moisture.

    density = amount * biome factor * suitability

The density and the amount (a setting) are per hectare. The suitability is a product of masks that
`Habitat` computes. Beaches have their own factors. All constants were set by eye.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.fields import Field
from ...core.grid import Grid, Resample, downsampled_blur, smoothstep
from ...core.packing import unpack
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...schema.ground import GroundClass
from ...schema.species import SOWN, Storey
from ...schema.water import Water
from ...terrain.dunes import dune_cover
from ..colour.bands import scree_cover
from .settings import ScatterSettings

_MASK = "file.scatter.density_mask"
# The width of the belt of reeds along fresh water, and the scale of patches of flowers and reeds.
SHORE_M, _MEADOW_M = 5, 140
READS = (
    *("slope", "water_kind", "temperature", "moisture", "forest", "band", "rock", "snow", "sand"),
    *("scree", "base.density_mask", "work.beach", "work.marsh_cover", "work.vigour"),
    *("work.clearance", "work.glades"),
)
# An `abundance` map holds this times the square root of the share of the species' peak density.
ABUNDANCE_PEAK = 127


def _density_mask(settings: ScatterSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    """Multiply the painted density (0 to 2) by the mask image (0 to 1)."""
    mask = np.ones((), np.float32)
    if settings.paint:
        mask = 1 + grid.drape(np.nan_to_num(unpack(settings.paint))).clip(-1, 1)
    if _MASK in arrays:
        mask = mask * grid.drape(arrays[_MASK]).clip(0, 1)
    return {"base.density_mask": mask} if mask.ndim else {}


# Runs before the ground's cover, so that the colour of the forest floor follows the paint too.
DENSITY_MASK = Stage(
    id="scatter.density_mask",
    label="Plant mask",
    seed_key="scatter",
    run=_density_mask,
    settings=(ScatterSettings.only("paint"),),
    reads=(_MASK,),
    creates=(
        Field(
            "base.density_mask",
            "The user's factor on the density of plants, from 0 to 2, if there is paint or a mask",
        ),
    ),
)


@dataclass
class Habitat:
    """The suitability masks of one strip of the map. A species' record names one of them."""

    settings: ScatterSettings
    cell_m: float
    arrays: Arrays

    @cached_property
    def density_mask(self) -> np.ndarray:
        return np.minimum(self.arrays.get("base.density_mask", np.float32(1)), 1)

    @cached_property
    def stones(self) -> np.ndarray:
        """The cover of bare rock and scree."""
        return np.maximum(self.arrays["rock"], scree_cover(self.arrays))

    @cached_property
    def dunes(self) -> np.ndarray:
        return dune_cover(self.arrays)

    @cached_property
    def usable(self) -> np.ndarray:
        """Where anything can stand: not too steep, and free of water, snow, paths and sites."""
        arrays, steepest = self.arrays, self.settings.slope_degrees
        usable = smoothstep(steepest + 1e-3, steepest - 4, arrays["slope"])
        usable *= arrays["band"] != np.uint8(GroundClass.WATER)
        usable *= arrays["band"] != np.uint8(GroundClass.ICE)
        usable *= 1 - smoothstep(0.2, 0.6, arrays["snow"])
        if "work.glades" in arrays:
            usable *= smoothstep(0, 0.5 * self.cell_m, arrays["work.clearance"])
        return usable

    @cached_property
    def soil(self) -> np.ndarray:
        soil = self.usable * smoothstep(0.75, 0.25, self.stones)
        return soil * (1 - np.float32(0.97) * self.dunes)

    @cached_property
    def inland(self) -> np.ndarray:
        return self.soil * (1 - self.arrays["work.beach"])

    @cached_property
    def backshore(self) -> np.ndarray:
        """Only the top of a beach, and only a warm one, bears plants."""
        beach, warm = self.arrays["work.beach"], smoothstep(18, 23, self.arrays["temperature"])
        return self.soil * beach * (1 - beach) * 4 * warm * self.density_mask

    @cached_property
    def open_land(self) -> np.ndarray:
        return (1 - self.arrays["forest"]) * self.density_mask

    @cached_property
    def edge(self) -> np.ndarray:
        """1 at the forest's edge, and 0 both inside the forest and in the open."""
        return 4 * self.arrays["forest"] * (1 - self.arrays["forest"])

    @cached_property
    def trees(self) -> np.ndarray:
        lone = self.arrays["lone"] * self.open_land * self.arrays["work.vigour"]
        return self.inland * (self.arrays["forest"] + lone)

    @property
    def pioneer_woods(self) -> np.ndarray:
        """Trees that favour the forest's edge and wet ground."""
        moisture = self.arrays["moisture"]
        return self.trees * (np.float32(0.4) + self.edge + moisture * moisture)

    @property
    def stony_ground(self) -> np.ndarray:
        stony = np.float32(0.1) + np.float32(0.9) * self.stones
        return self.usable * self.density_mask * stony * (1 - self.dunes)

    @property
    def dry_land(self) -> np.ndarray:
        return self.inland * self.open_land * (1 - self.arrays["moisture"])

    @property
    def scrub(self) -> np.ndarray:
        hardy = self.usable * (1 - self.arrays["work.beach"])
        hardy = hardy * (1 - np.float32(0.97) * self.dunes) * (1 - 0.7 * self.stones)
        return hardy * (np.float32(0.22) * self.density_mask + np.float32(0.8) * self.edge)

    @property
    def turf(self) -> np.ndarray:
        light = 1 - np.float32(0.7) * self.arrays["forest"]
        return self.inland * self.density_mask * (1 - self.dunes) * light

    @property
    def meadows(self) -> np.ndarray:
        return self.inland * self.open_land * self._patches("flowers")

    @property
    def reed_beds(self) -> np.ndarray:
        arrays = self.arrays
        shore = smoothstep(0.03, 0.25, arrays["shore"]) * min(1, 3 * SHORE_M / self.cell_m)
        wet = np.maximum(shore, arrays["work.marsh_cover"] / 5)
        level = smoothstep(22, 10, arrays["slope"])
        return self.inland * self.density_mask * wet * self._patches("reeds") * level

    def _patches(self, name: str) -> np.ndarray:
        return smoothstep(-0.5, 1.1, self.arrays[f"patches.{name}"])

    def density(self, name: str, on_beach: float, beach_lone: float) -> np.ndarray:
        """Return a species' number per hectare.

        `on_beach` is its factor on a beach, and `beach_lone` the beach's share of lone trees.
        """
        species, arrays = SOWN[name], self.arrays
        mix = arrays.get(f"mix.{name}")
        found = np.zeros_like(self.stones) if mix is None else getattr(self, species.habitat) * mix
        if species.is_stone:
            found *= 1 + arrays["work.beach"] * (on_beach - 1)
        elif on_beach:
            share = beach_lone if species.storey == Storey.CANOPY else 1
            found += self.backshore * (_amount(self.settings, name) * on_beach * share)
        if (glades := arrays.get("work.glades")) is not None and species.storey != Storey.HERBS:
            found *= 1 - np.float32(0.7) * glades
        if "work.lawn" in arrays and species.storey != Storey.HERBS:
            found *= 1 - arrays["work.lawn"]
        return found


def _amount(settings: ScatterSettings, name: str) -> float:
    return getattr(settings, SOWN[name].amount)


def meadow_patches(grid: Grid, seed: int) -> dict[str, np.ndarray]:
    """Return the noise that gathers reeds and flowers into patches."""
    width_m = max(_MEADOW_M, 3 * grid.coarse().cell_m)
    return {
        f"patches.{name}": perlin(grid, derive_seed(seed, name), width_m, 3, 0.7)
        for name in ("reeds", "flowers")
    }


def shore_belt(grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return the share of fresh water around each place, on a grid of its own."""
    fresh = (arrays["water_kind"] > Water.SEA).astype(np.float32)
    return downsampled_blur(fresh, max(SHORE_M, grid.cell_m), grid)


def densities(
    settings: ScatterSettings,
    cell_m: float,
    arrays: Mapping[str, Any],
    resample: Resample,
    names: Sequence[str],
) -> dict[str, np.ndarray]:
    """Return a map of the number per hectare for each of these species.

    Besides the stages' arrays, `arrays` holds `shore` and those of `meadow_patches`.
    """
    mixes, on_beach = (
        dict(zip((*SOWN, "lone"), arrays[name], strict=True))
        for name in ("coarse.flora", "coarse.beach_flora")
    )
    # Only local edits lay lawns.
    wanted = (*READS, "work.lawn", "shore", "patches.reeds", "patches.flowers")
    fields = {name: arrays[name] for name in wanted if name in arrays}
    if any(SOWN[name].storey == Storey.CANOPY for name in names):
        fields["lone"] = resample(mixes["lone"])
    for name in (each for each in names if _amount(settings, each) and mixes[each].any()):
        fields[f"mix.{name}"] = resample(_amount(settings, name) * mixes[name])

    def of_strip(strip: Arrays) -> tuple[np.ndarray, ...]:
        ground = Habitat(settings, cell_m, strip)
        return tuple(
            ground.density(name, float(on_beach[name]), float(on_beach["lone"])) for name in names
        )

    return dict(zip(names, in_strips(of_strip, arrays["slope"].shape, fields), strict=True))


def abundance(density: np.ndarray, peak: float) -> np.ndarray:
    """Return a density map as bytes. `peak` is the highest density on the base."""
    scale, half = np.float32(ABUNDANCE_PEAK**2 / peak if peak > 1e-9 else 0), np.float32(0.5)

    def levels(part: np.ndarray) -> np.ndarray:
        return np.minimum(np.sqrt(part * scale) + half, ABUNDANCE_PEAK).astype(np.uint8)

    return in_strips(levels, density.shape, density)
