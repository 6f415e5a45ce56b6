"""The life of one volcano, from its first eruptions to its last.

    old cone -> valleys -> young cone -> lava and ash -> ravines -> chutes -> side cones -> lava

Each step works on the ground that the last has left, so young forms cut or bury old ones, and lava
runs down valleys. The constants here map the settings to sizes, and are set by eye.
"""

from dataclasses import replace

import numpy as np

from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import blur, smoothstep
from .cones import heap_cinders, raise_cone
from .lava import Eruption, erupt
from .ravines import collapse_flank, cut_chutes, cut_ravines, cut_rills, furrow
from .settings import VolcanoSettings
from .site import Site, Vent

_F = np.float32


def _old_lava(site: Site, vent: Vent, name: str, count: int, size: float, reach: float) -> None:
    tracker = site.tracker(name)
    for turns, start, length, width, thick in tracker.random.random((count, 5)).tolist():
        eruption = Eruption(
            vent.on_flank(
                turns, reach * start * (0.5 + 0.5 * start) - 0.7 * vent.crater_m / vent.flank_m
            ),
            (0.4 + 1.3 * length) * vent.flank_m,
            size * (50 + 130 * width * width) * vent.scale,
            size * (6 + 20 * thick * thick * (0.5 + width)) * vent.scale,
            breakouts=1,
        )
        erupt(site, tracker, eruption)


def _coulees(site: Site, vent: Vent, name: str) -> None:
    """Squeeze out stiff lava, which stops on the flank as short, thick tongues and domes."""
    tracker = site.tracker(name)
    for turns, start, length, size in tracker.random.random((7, 4)).tolist():
        eruption = Eruption(
            vent.on_flank(turns, 1.3 * start),
            (0.3 + 0.4 * length) * vent.flank_m,
            (150 + 110 * size) * vent.scale,
            (22 + 26 * size * size) * vent.scale,
            breakouts=3,
        )
        erupt(site, tracker, eruption)


def _mantle(site: Site, name: str, vent: Vent, reach_m: float) -> None:
    """Let ash and mudflows fill the hollows of the flanks, more on some than on others."""
    grid, height = site.grid, site.height
    smooth = gaussian(height, min(reach_m * vent.scale / grid.cell_m, 8), grid.wrap, mirror=False)
    share = smoothstep(-1.6, 0.8, site.noise(name, 0.7 * vent.flank_m))
    share *= smoothstep(2, 25, height - site.old)
    height += share * np.maximum(smooth - height, _F(0.6) * (smooth - height))


def _furrow(
    site: Site, vent: Vent, name: str, spacing_m: float, steepness: float, before: np.ndarray
) -> None:
    """Furrow some of the flanks. The relief is `steepness` times the spacing, where steepest."""
    built, spacing_m = site.height - before, spacing_m * vent.scale
    share = smoothstep(-1, 1.6, site.noise(name, 0.5 * vent.flank_m)) + _F(0.12)
    share *= smoothstep(2, 30, built) * (_F(0.4) + smoothstep(0, 0.6 * vent.height_m, built))
    furrow(site, name, spacing_m, share * _F(steepness * spacing_m * vent.slope / 0.65))


def _ancestor(site: Site, vent: Vent, name: str, valleys: int, ceiling: np.ndarray | None) -> None:
    """Build an older, broader cone to one side, whose ridges will stand out of the young one."""
    place = vent.on_flank(site.tracker(name).random.random(), 0.3 - vent.crater_m / vent.flank_m)
    old = replace(
        vent, place=place, rim_m=vent.rim_m - 0.16 * vent.height_m, slope=0.9 * vent.slope
    )
    raise_cone(site, old, name, ceiling)
    _old_lava(site, old, f"{name} lava", 12, 2.6, 1.4)
    cut_ravines(site, old, f"{name} valleys", 2 * valleys, 0.13 * vent.height_m, 0.5)


def _strew_ash(site: Site, vent: Vent, name: str, built: np.ndarray) -> None:
    """Cover the summit in bare ash, which avalanches carry farthest down the hollows."""
    hollow = blur(site.height, 70 * vent.scale, site.grid) - site.height
    below = (_F(vent.rim_m) - site.height) * _F(1 / vent.height_m)
    below += _F(0.06) * site.noise(name, 0.8 * vent.flank_m) + _F(0.01) * site.lobes
    below -= (hollow * _F(0.022 / vent.scale)).clip(-0.12, 0.26)
    np.maximum(site.ash, built * smoothstep(0.62, 0.36, below), out=site.ash)


def _side_cones(site: Site, vent: Vent, name: str, count: int) -> None:
    """Heap cinder cones along two rifts. Lava flows from the foot of each."""
    tracker = site.tracker(name)
    rift = tracker.random.random()
    for number in range(count):
        turn, start, size, length = tracker.random.random(4).tolist()
        turns = rift + 0.45 * (number % 2) + 0.22 * turn
        place = vent.on_flank(turns, 0.7 + 1.1 * start)
        scale = vent.scale * (0.45 + 1.1 * size * size)
        erupt(
            site, tracker, Eruption(place, (0.3 + length) * vent.flank_m, 80 * scale, 10 * scale, 3)
        )
        heap_cinders(site, tracker, place, 80 * scale, complex(portable.cis(2 * np.pi * turns)))


def _fresh_lava(site: Site, vent: Vent, name: str, count: int) -> None:
    tracker = site.tracker(name)
    first = tracker.random.random()
    for number in range(count):
        turn, start, length, size = tracker.random.random(4).tolist()
        eruption = Eruption(
            vent.on_flank(first + 0.19 * number + 0.2 * turn, 0.03 + 0.5 * start),
            (1.2 + 1.3 * length) * vent.flank_m,
            (85 + 60 * size) * vent.scale,
            (16 + 10 * size) * vent.scale,
            breakouts=5,
            is_fresh=True,
        )
        erupt(site, tracker, eruption)


def grow(
    site: Site, vent: Vent, name: str, settings: VolcanoSettings, ceiling: np.ndarray | None
) -> None:
    """Build a volcano, all but its crater."""
    before = site.height.copy()
    _ancestor(site, vent, f"{name} ancestor", settings.ravines, ceiling)
    raise_cone(site, vent, name, ceiling)
    _old_lava(site, vent, f"{name} oldest lava", 26, 1.9, 2)
    cut_ravines(site, vent, f"{name} valleys", settings.ravines, 0.04 * vent.height_m, 0.28)
    if settings.ravines:
        collapse_flank(site, vent, f"{name} collapse")
    _mantle(site, f"{name} old ash", vent, 30)
    _old_lava(site, vent, f"{name} old lava", 26, 0.7, 2.2)
    _mantle(site, f"{name} ash", vent, 18)
    _furrow(site, vent, f"{name} buttresses", 380, 0.05, before)
    _furrow(site, vent, f"{name} ribs", 140, 0.022, before)
    _coulees(site, vent, f"{name} coulees")
    cut_ravines(site, vent, f"{name} ravines", settings.ravines, 0.062 * vent.height_m, 0.7, 7)
    loose = smoothstep(-1.2, 1.2, site.noise(f"{name} loose", 0.8 * vent.flank_m))
    cut_chutes(site, vent, f"{name} chutes", 2 * settings.chutes, loose)
    ash = smoothstep(2, 15, site.height - before)
    site.height += (
        ash * _F(vent.scale) * (_F(1.3) - loose) * (_F(0.7) * site.lobes + _F(0.45) * site.rubble)
    )
    cut_rills(site, ash * (_F(0.15) + loose) * _F(9 * settings.chutes * vent.scale))
    _furrow(site, vent, f"{name} streaks", 50, 0.04, before)
    _strew_ash(site, vent, f"{name} fresh ash", ash)
    _old_lava(site, vent, f"{name} overgrown lava", 12, 0.9, 1.9)
    _side_cones(site, vent, f"{name} side cones", settings.side_cones)
    _fresh_lava(site, vent, f"{name} fresh lava", settings.lava_flows)
