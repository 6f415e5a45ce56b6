"""The falloff that lowers the map's edges into an island or a coast. It is set by eye."""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.grid import Grid
from ...core.seeds import derive_seed


def falloff(distance: np.ndarray, a: float, b: float) -> np.ndarray:
    """Return v^a / (v^a + (b - b v)^a): 0 at the centre, where v is 0, and 1 at the edge."""
    rising = portable.power(distance, a)
    return rising / (rising + portable.power(np.float32(b) * (1 - distance), a))


def _massifs(spread: float, seed: int) -> list[tuple[float, float, float]]:
    """Return the x and y of an island's summits, and how much lower than the highest each is.

    They lie along two or three bent arms, in a square from -1 to 1. At a `spread` of 0 all lie in
    its centre.
    """
    random, found = np.random.default_rng(seed), [(0.0, 0.0, 0.22 * spread)]
    heading, arms = 2 * np.pi * random.random(), 2 + int(random.random() < 0.5)
    for arm in range(arms):
        turn, bend, length, low = random.random(4)
        for step in (0.5, 1):
            angle = heading + 2 * np.pi * arm / arms + turn - 0.5 + 2.2 * (bend - 0.5) * step
            radius = spread * step * (0.3 + 0.3 * length)
            lower = spread * (0.3 * low * random.random() + 0.08 * arm)
            found.append((radius * portable.cos(angle), radius * portable.sin(angle), lower))
    highest = min(lower for _, _, lower in found)
    return [(x, y, lower - highest) for x, y, lower in found]


def distance_from_summits(
    grid: Grid, square: bool, raggedness: float, unevenness: float, seed: int
) -> np.ndarray:
    """Return 0 at the highest summit and 1 on the map's edge, bent by noise into bays and capes."""
    coarse = grid.coarse()
    x, y = coarse.axes_m()
    x, y = x * np.float32(2 / coarse.width_m), y[:, None] * np.float32(2 / coarse.length_m)

    def norm(east: np.ndarray, north: np.ndarray) -> np.ndarray:
        return np.maximum(abs(east), abs(north)) if square else portable.hypot(east, north)

    spread, distance = min(1.8 * raggedness * unevenness, 1), np.ones(coarse.shape, np.float32)
    for east, north, lower in np.array(_massifs(spread, derive_seed(seed, "massifs")), np.float32):
        # A massif reaches to the map's nearest edge, but the middle one leaves room for bays.
        reach = np.float32(min(1 - float(norm(east, north)), 1 - 0.42 * spread))
        own = norm(x - east, y - north) / reach
        distance = np.minimum(distance, lower + np.float32(1 - float(lower)) * own)
    return _with_bays(distance, grid, raggedness, seed)


def _with_bays(distance: np.ndarray, grid: Grid, raggedness: float, seed: int) -> np.ndarray:
    bays = perlin(grid.coarse(), derive_seed(seed, "coast"), grid.size_m / 3, 5, persistence=0.55)
    # The noise vanishes at distances 0 and 1, so the summit stays high and the edge low.
    bend = np.float32(1.6 * raggedness) * distance * (1 - distance)
    return grid.resample((distance + bend * portable.tanh(bays * np.float32(0.6))).clip(0, 1))


def distance_to_west(grid: Grid, raggedness: float, seed: int) -> np.ndarray:
    """Return 0 at the eastern edge and 1 at the western, bent by noise into bays and capes.

    If the map wraps from east to west, the land is a band with the sea on both sides.
    """
    coarse = grid.coarse()
    x = coarse.axes_m()[0] * np.float32(1 / coarse.width_m)
    distance = np.broadcast_to(2 * abs(x) if grid.wrap.x else np.float32(0.5) - x, coarse.shape)
    return _with_bays(distance, grid, raggedness, seed)
