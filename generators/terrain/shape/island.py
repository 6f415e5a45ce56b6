"""The radial falloff that lowers the map's edges into an island. Its constants are set by eye."""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.grid import Grid
from ...core.seeds import derive_seed
from ...core.strips import in_strips


def falloff(distance: np.ndarray, a: float, b: float) -> np.ndarray:
    """Return v^a / (v^a + (b - b v)^a): 0 at the centre, where v is 0, and 1 at the edge."""
    rising = portable.power(distance, a)
    return rising / (rising + portable.power(np.float32(b) * (1 - distance), a))


def distance_from_centre(grid: Grid, square: bool, raggedness: float, seed: int) -> np.ndarray:
    """Return 0 at the centre and 1 on the map's edge, bent by noise into bays and capes."""
    rows, columns = grid.closed().shape
    x = np.linspace(-1, 1, columns, dtype=np.float32)[: grid.columns]
    y = np.linspace(-1, 1, rows, dtype=np.float32)[: grid.rows, None]
    bays = perlin(grid.coarse(), derive_seed(seed, "coast"), grid.size_m / 3, 5, persistence=0.55)

    def bent(y: np.ndarray, bays: np.ndarray) -> np.ndarray:
        distance = np.minimum(np.maximum(abs(x), abs(y)) if square else np.sqrt(x * x + y * y), 1)
        # The noise vanishes at distances 0 and 1, so the centre stays high and the edge low.
        reach = np.float32(1.6 * raggedness) * distance * (1 - distance)
        return (distance + reach * portable.tanh(bays * np.float32(0.6))).clip(0, 1)

    return in_strips(bent, grid.shape, y, grid.lazy_resample(bays))
