"""The glaciers of today: ice gathers above an equilibrium line, and flows down until it melts.

    e = (bed - line) / (0.15 relief) + 0.7 * (the slope toward the pole)
    b = tanh(2 e) above the line, and e * 0.8 * 9^(0.5 - tongues) below it     metres a year

The share `cover` of the land lies above the line. ice_flow.py finds the thickness for that balance
on the coarse grid, so a glacier is the same at any resolution. Its smooth surface is then laid over
the world's own ground, which draws the outline. Ice ends at the sea, at protected land and where
the mask is black. All constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ...algorithms.flow.routing import Flow
from ...algorithms.planar.distances import distance_transform
from ...core import portable
from ...core.fields import Field
from ...core.filtering import gaussian
from ...core.grid import Grid, gradient, smoothstep, steepness
from ...core.rounding import to_step
from ...core.stage import Arrays, Stage, any_of
from ...schema.water import Water
from ..climate.settings import ClimateSettings
from ..detail.patch import Patch
from .crevasses import crevasses
from .ice_flow import steady_ice
from .meltwater import bed_flow, meltwater, open_rivers
from .moraines import carried_rubble
from .settings import IceSettings

_F = np.float32
_MASK = "file.ice.mask"
# Ice thinner than this share of `thickness_m` is only snow, and a glacier has a core of the second.
_THINNEST, _CORE = 0.13, 0.27
# In coarse cells: the least area of that core, and the room that a large river keeps on each side.
_CORE_CELLS, _BANK_CELLS = 8, 2.5
# `base.firn` and `base.ice_strain` hold shares as bytes.
FULL = 255


class _Ice(NamedTuple):
    """The glaciers on the coarse grid."""

    # Their surface, which runs on around them, and their thickness, which is negative there.
    surface: np.ndarray
    thickness: np.ndarray
    # 1 where snow lasts, and 0 on the bare ice of the tongues.
    firn: np.ndarray


def _above_line(
    bed: np.ndarray, coarse: Grid, cover: float, latitude: float
) -> tuple[np.ndarray, float]:
    """Return the height above the equilibrium line, in a unit that it also returns, in metres."""
    if not (is_land := bed > coarse.base_m(bed)).any():
        return np.full_like(bed, -1), 1
    smooth, unit_m = gaussian(bed, 1.5, coarse.wrap), 0.15 * float(np.ptp(bed[is_land])) + 1
    # Slopes that face away from the sun keep their ice lower down.
    shade = gradient(smooth, coarse)[0].clip(-0.5, 0.5) * _F(-0.7 * np.clip(latitude / 40, -1, 1))
    level = smooth * _F(1 / unit_m) + shade
    return level - _F(portable.quantile(level[is_land], 1 - cover)), unit_m


def _allowed(bed: np.ndarray, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return where ice may lie on a grid, from 0 to 1."""
    is_free = grid.resample((arrays["work.erosion_mask"] > 0).astype(_F))
    allowed = is_free * (bed > grid.base_m(bed))
    return allowed * grid.drape(arrays[_MASK]).clip(0, 1) if _MASK in arrays else allowed


def _thickness(
    settings: IceSettings, bed: np.ndarray, above: np.ndarray, coarse: Grid, arrays: Arrays
) -> np.ndarray:
    allowed = _allowed(bed, coarse, arrays)
    melting = _F(0.8 * portable.power(9, 0.5 - settings.tongues))
    gain = np.where(above > 0, portable.tanh(2 * above), melting * above)
    gain = np.minimum(gain, gain * allowed) - 60 * smoothstep(0.3, 0, allowed)
    return steady_ice(bed, gain, coarse, settings.thickness_m, coarse.size_m / 12)


def _glaciers(
    settings: IceSettings,
    latitude: float,
    bed: np.ndarray,
    flow: Flow,
    coarse: Grid,
    arrays: Arrays,
) -> _Ice:
    wrap, usual_m = coarse.wrap, settings.thickness_m
    above, unit_m = _above_line(bed, coarse, settings.cover, latitude)
    ice = _thickness(settings, bed, above, coarse, arrays)
    thick = gaussian(ice, 0.7, wrap) - _F(_THINNEST * usual_m)
    rivers = open_rivers(flow, thick > 0, coarse, arrays["work.springs"])
    banks = distance_transform(~rivers, coarse.in_cells(), edges=False) - _F(_BANK_CELLS)
    thick = np.minimum(thick, banks * _F(0.2 * usual_m))
    labels, count = wrap.label(thick > 0, corners=False)
    cores = np.bincount(labels[thick > _CORE * usual_m], minlength=count + 1)
    thick = np.where((cores > _CORE_CELLS)[labels], thick, -abs(thick))
    # Weighted by the ice, so that the surface runs level into the valley's walls.
    weight = np.square(np.minimum(ice / _F(usual_m), _F(0.5))) + _F(1e-4)
    surface = gaussian((bed + ice) * weight, 0.9, wrap) / gaussian(weight, 0.9, wrap)
    # Avalanches and drifts whiten the cirques, so snow lasts on about two thirds of the ice.
    level = above + gaussian(ice, 2, wrap) * _F(1 / unit_m)
    lowest = float(portable.quantile(level[thick > 0], 0.33)) if (thick > 0).any() else 0
    firn = smoothstep(-0.7, 0.35, level - _F(min(lowest, -0.4)))
    return _Ice(surface - _F(_THINNEST * usual_m), thick, firn)


def _edge(ice: _Ice, grid: Grid) -> np.ndarray:
    """Return a coarse map that is 1 at the ice's edge, and 0 a few cells within it."""
    return smoothstep(1, 0.4, gaussian((ice.thickness > 0).astype(_F), 1.6, grid.wrap))


def _depth(ice: _Ice, usual_m: float, grid: Grid, height: np.ndarray) -> np.ndarray:
    """Return the depth of ice over the ground on `grid`. It is negative where there is none."""
    # Warm walls melt the edges of a tongue, which arches it.
    surface = ice.surface - _F(0.16 * usual_m) * _edge(ice, grid) * (1 - ice.firn)
    thick = grid.resample(ice.thickness)
    # Thick ice rides over a step of rock in an icefall, and thin ice ends in a steep front.
    return np.minimum(
        np.maximum(grid.resample(surface) - height, thick / 2 - usual_m / 12), 3 * thick
    )


def _strain(ice: _Ice, settings: IceSettings, coarse: Grid, seed: int) -> np.ndarray:
    """Return how far the ice is cracked: where it is steep, or steepens along its flow."""
    slope = steepness(ice.surface, coarse)
    (north, east), (up, right) = gradient(ice.surface, coarse), gradient(slope, coarse)
    bend = -(north * up + east * right) / (slope + _F(1e-3)) * _F(settings.thickness_m)
    strain = _F(1.5) * np.minimum(slope, _F(0.45)) + _F(2.5) * bend.clip(-0.08, 0.12)
    strain += Patch.whole(coarse, seed).noise("strain", 9 * coarse.cell_m, 0.1)
    strain = (strain + _F(settings.crevasses - 0.55) - _F(0.17) * ice.firn).clip(0, 1)
    # Bare ice shows a few cracks everywhere.
    strain = np.maximum(strain, _F(0.2 * settings.crevasses) * (1 - ice.firn))
    moving = smoothstep(0.05, 0.3, ice.thickness / _F(settings.thickness_m))
    return strain * moving * _F(min(8 * settings.crevasses, 1))


def _as_bytes(share: np.ndarray) -> np.ndarray:
    return (share * _F(FULL) + _F(0.5)).astype(np.uint8)


def _rubble(
    ice: _Ice, settings: IceSettings, depth: np.ndarray, grid: Grid, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cover of rubble on the ice, and on the ground that it has lately left."""
    coarse, amount = grid.coarse(), 2 * settings.moraines
    melted = smoothstep(1, 0.35, ice.firn)
    load = grid.resample(carried_rubble(*ice, coarse, seed))
    # Along the edges and at the snout, the ice has melted out from under its load.
    load += smoothstep(0.3 * settings.thickness_m, 0, depth)
    load += grid.resample(_F(0.6) * np.square(_edge(ice, grid)) * (1 - ice.firn))
    load *= grid.resample(melted * _F(amount))
    near = gaussian((ice.thickness > 0) * melted, 2.4, grid.wrap)
    foreland = smoothstep(0.04, 0.3, grid.resample(near * _F(min(amount, 1))))
    return np.minimum(load, 1), foreland


def _run(
    settings: IceSettings, climate: ClimateSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    coarse, height = grid.coarse(), arrays["height"]
    bed = coarse.resample(height)
    flow = bed_flow(bed, coarse)
    ice = _glaciers(settings, climate.latitude_degrees, bed, flow, coarse, arrays)
    depth = _depth(ice, settings.thickness_m, grid, height)
    allowed = _allowed(height, grid, arrays) > 0.1
    depth = to_step(np.maximum(depth, 0) * allowed, 1 / 32)
    if not (on_ice := depth > 0).any():
        return {}
    strain = _as_bytes(grid.resample(_strain(ice, settings, coarse, seed)) * on_ice)
    slopes = np.stack([grid.resample(each) for each in gradient(ice.surface, coarse)])
    cracks, _ = crevasses(Patch.whole(grid, seed), strain / _F(FULL), slopes)
    moraine, foreland = _rubble(ice, settings, depth, grid, seed)
    # Rubble rests only on slopes of under about 40 degrees.
    foreland *= allowed * smoothstep(0.85, 0.65, steepness(height + depth, grid))
    return {
        **meltwater(flow, ice.thickness > 0, depth, grid, arrays),
        "height": height + depth,
        "deposit": arrays["deposit"] * ~on_ice,
        "scree": np.maximum(arrays["scree"], foreland) * ~on_ice,
        "sand": arrays["sand"] * ~on_ice,
        "ice_depth": depth,
        "moraine": to_step(moraine * on_ice, 1 / 64),
        "crevasses": to_step(cracks, 1 / 64),
        "base.firn": _as_bytes(grid.resample(ice.firn) * on_ice),
        "base.ice_strain": strain,
    }


def _thaw(grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    """Take the ice from under rivers and lakes, and marsh from the ice."""
    if "ice_depth" not in arrays:
        return {}
    on_ice = (arrays["ice_depth"] > 0) & (arrays["water_kind"] == Water.NONE)
    found = {name: arrays[name] * on_ice for name in ("ice_depth", "moraine", "crevasses")}
    return found | {name: arrays[name] * ~on_ice for name in ("wetland", "deposit")}


GLACIERS = Stage(
    id="ice",
    label="Glaciers",
    seed_key="ice",
    run=_run,
    settings=(IceSettings, ClimateSettings.only("latitude_degrees")),
    reads=(_MASK, "work.erosion_mask"),
    updates=("height", "deposit", "scree", "sand", "coarse.runoff_rain", "work.springs"),
    reshapes_finished_land=True,
    creates=(
        Field(
            "ice_depth",
            "The depth of glacier ice, which `height` includes. Absent without glaciers",
            "m",
            ramp="wetter",
        ),
        Field("moraine", "The cover of rubble on glaciers, from 0 to 1", image="share"),
        Field("crevasses", "The cover of crevasses, from 0 to 1", image="share"),
        Field("base.firn", "On ice: 255 where it gathers, and 0 where it melts", dtype=np.uint8),
        Field("base.ice_strain", "How far the ice is cracked, from 0 to 255", dtype=np.uint8),
    ),
    cost=25,
    switch=any_of("ice.cover"),
)
ICE_SHORES = Stage(
    id="ice.shores",
    label="Shores of the ice",
    seed_key="ice",
    run=_thaw,
    reads=("water_kind",),
    updates=("ice_depth", "moraine", "crevasses", "wetland", "deposit"),
    switch=any_of("ice.cover"),
)
