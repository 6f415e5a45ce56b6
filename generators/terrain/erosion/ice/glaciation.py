"""An ice age, as the forms that glaciers settle into. Their flow is not simulated.

    glaciers -> floors, cirques and arêtes -> troughs and fjords -> plucked rock

The ice reshapes the country above its snow line and the valleys below that its tongues reach.
Boundaries: it ends at base level and at the map's edge, and crosses edges that wrap. Only a fjord
reaches below the sea. All constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ....core import portable
from ....core.grid import Grid, blur, smoothstep, steepness
from ...detail import faces
from ...detail.joints import blocks
from ...detail.patch import Patch
from ..slopes import chutes
from ..valleys.cones import cone_envelope
from .cirques import carve_cirques
from .glaciers import Glaciers, IceAge, find_glaciers
from .moraines import moraine_depth
from .rockwork import bare_rock, weather_rock
from .troughs import breached, carve_troughs

_F = np.float32


class Glaciated(NamedTuple):
    height: np.ndarray
    # From 0 to 1: the rock that ice has ground over, the walls and crests that stood above it, and
    # the troughs.
    scoured: np.ndarray
    shattered: np.ndarray
    troughs: np.ndarray
    # Both are None if no glacier formed.
    age: IceAge | None = None
    glaciers: Glaciers | None = None

    @staticmethod
    def untouched(height: np.ndarray) -> "Glaciated":
        nothing = np.zeros_like(height)
        return Glaciated(height, nothing, nothing, nothing)

    def small_forms(
        self, height: np.ndarray, grid: Grid, freedom: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return on a finer grid the heights, the depth of loose cover and the share of scree."""
        age, glaciers = self.age, self.glaciers
        if age is None or glaciers is None:
            return height, np.zeros_like(height), np.zeros_like(height)
        floors, walls = (freedom * grid.resample(e) for e in (self.scoured, self.shattered))
        till_m = floors * moraine_depth(age, glaciers, height, grid)
        # Waste from the walls has buried the foot of each, as a concave apron.
        dry = smoothstep(0, 30 * age.tall, height - _F(grid.base_m(height)))
        buried_m = (blur(height, 130 * age.wide, grid) - height - _F(3 * age.tall)).clip(0)
        # It lies thickest below the chutes.
        buried_m *= smoothstep(0.9, -0.7, chutes(height, grid, age.geology, 420 * age.wide))
        till_m += _F(0.8) * dry * freedom * grid.resample(self.troughs) * buried_m
        floors *= smoothstep(7 * age.tall, 0, till_m)
        height, scree_m = weather_rock(age, height, grid, floors, walls)
        # A sheet of till lines the floor of each trough.
        lining_m = grid.resample(
            self.troughs * smoothstep(0.3, 0.1, steepness(self.height, age.grid))
        )
        cover_m = till_m + scree_m + _F(6 * age.tall) * lining_m
        return height + till_m, cover_m, smoothstep(1, 4, scree_m / _F(age.tall))


def _plucked(age: IceAge, height: np.ndarray) -> np.ndarray:
    """Return the relief of rock that ice has quarried along its joints and beds, in metres."""
    grid, geology, wide = age.grid, age.geology, age.wide
    patch = Patch.whole(grid, geology.seed)
    relief = _F(0.5 / wide) * geology.jointed(grid, 600 * wide)
    relief += _F(20) * blocks(patch, geology.strike, 520 * wide)
    relief += _F(18) * blocks(patch, geology.strike, 250 * wide)
    slope = steepness(age.blur(height, 120), grid) * _F(wide / age.tall)
    return _F(age.tall) * (_F(0.6) + np.minimum(slope, _F(0.6))) * relief


def _faceted(height: np.ndarray, age: IceAge, walls: np.ndarray) -> np.ndarray:
    """Return the heights after rockfall has worn the slopes into faces that meet at one edge."""
    standing = _F(1.0 * age.grid.cell_m * age.tall / age.wide) * portable.exp(
        _F(0.2) * age.noise("standing walls", 800)
    )
    feet = np.where((walls > 0.05) & (walls < 0.9), _F(0.01) - height, -height.max())
    slid = -cone_envelope(-height, feet, standing, 0, 0, age.grid.wrap)
    height = height + smoothstep(0.05, 0.4, walls) * (slid - height)
    patch, edge = Patch.whole(age.grid, age.geology.seed).grown(faces.REACH), faces.REACH
    wider = patch.take(height, sloping=True)
    wider = faces.plane_faces(wider, age.grid.cell_m, np.full_like(wider, 0.8))
    return wider[edge:-edge, edge:-edge]


def glaciate(age: IceAge, rain_m: np.ndarray, free: np.ndarray) -> Glaciated:
    """Return the land after the ice age. It may change where `free` is 1."""
    height, grid, geology = age.height, age.grid, age.geology
    glaciers = find_glaciers(age, rain_m)
    if len(glaciers.flux) < 2:
        return Glaciated.untouched(height)
    upland = carve_cirques(age, glaciers)
    amount, cirques = _F(min(2 * geology.settings.glaciers, 1)), geology.settings.cirques
    high = _F(3.2 / age.relief_m) * (age.blur(height, 750) - _F(age.snow_line_m))
    cold = amount * smoothstep(-1.4, -0.7, high + _F(0.3) * age.noise("ice", 5000))
    cold *= smoothstep(0, 0.08 * age.relief_m, height - _F(age.base_m))
    # Hard districts keep the ice's forms, and rivers have since cut up the soft ones.
    lasting = _F(0.8) * age.noise("lasting", 3400) + _F(0.6) * grid.resample(geology.district)
    lasting = smoothstep(-1.1, -0.4, lasting + high + _F(2 * (geology.settings.glaciers - 0.6)))
    # Where the ice had no cirques, it has only rounded what the rivers left.
    bitten = _F(0.8) * age.noise("cirque districts", 3800) + _F(6 * (cirques - 0.3))
    bitten = smoothstep(-0.7, 0.7, bitten) * _F(min(8 * cirques, 1))
    change = age.blur(height, 65) - height
    # All districts keep one broad level, or one would dam the valleys of another.
    broad = age.blur(upland.height - height, 650)
    change += bitten * (upland.height - height - broad - change)
    # The shape still decides which parts of the range are high.
    regional = age.blur(broad, 800)
    broad -= regional - _F(portable.mean(regional))
    lowest = np.minimum(height, _F(age.base_m) + _F(0.05) * (height - _F(age.base_m)))
    carved = np.maximum(
        height + cold * (_F(min(2 * cirques, 1)) * broad + lasting * change), lowest
    )
    cut, troughs = carve_troughs(age, glaciers, breached(age, glaciers, carved))
    carved += amount * (cut - carved)
    troughs *= amount

    walls = cold * lasting * bitten * upland.walls * (1 - troughs)
    scoured = np.maximum(cold * (_F(0.4) + _F(0.6) * lasting) - walls, troughs)
    plucked = (
        scoured * (1 - _F(0.7) * troughs * smoothstep(0.8, 0.2, steepness(cut, grid)))
        + _F(0.3) * walls
    )
    carved += plucked * bare_rock(age, grid) * _plucked(age, carved)
    # Frost splits the crests into peaks and notches.
    carved += walls * _F(11 * age.tall) * age.noise("peaks", 260, 3)
    carved += cold * (_faceted(carved, age, walls) - carved)
    if not age.has_fjords:
        carved = np.maximum(carved, lowest)
    height = height + free * (carved - height)
    return Glaciated(height, free * scoured, free * walls, free * troughs, age, glaciers)
