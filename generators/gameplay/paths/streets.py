"""A town's streets: a partial ring around its square, and radial lanes between its paths."""

import numpy as np

from ...algorithms.planar.polylines import clamp_to_map, resample, unwrap_near
from ...core import portable
from ...core.grid import Grid

# The ring's radius as a fraction of the town's, and the widest angle left without a path or lane.
_RING, _WIDEST_GAP = 0.62, np.radians(115)


def streets(
    centre: complex,
    radius_m: float,
    paths: list[np.ndarray],
    grid: Grid,
    random: np.random.Generator,
) -> list[np.ndarray]:
    """Return a town's streets as polylines of x + iy. `paths` are the paths and roads so far."""
    angles = np.linspace(0, 2 * np.pi, 73)
    angles = angles[: random.integers(44, 66)] + random.uniform(0, 7)
    wobble = sum(0.26 / k * portable.sin(k * angles + random.uniform(0, 7)) for k in (2, 3, 4))
    lines = [centre + _RING * radius_m * (1 + wobble) * portable.cis(angles)]
    offsets = np.concatenate([np.empty(0), *(unwrap_near(centre, p, grid) for p in paths)]) - centre
    leaving = offsets[
        abs(portable.absolute(offsets) - _RING * radius_m) < max(0.1 * radius_m, grid.cell_m / 2)
    ]
    exits = np.sort(portable.angle(leaving)) if len(leaving) else random.uniform(0, 1, 1)
    along = np.linspace(0, 0.9, 16)
    for start, gap in zip(exits, np.diff(exits, append=exits[0] + 2 * np.pi), strict=True):
        count = int(gap / _WIDEST_GAP)
        for heading in start + gap * np.arange(1, count + 1) / (count + 1):
            bend = random.uniform(-0.35, 0.35) * along
            lines.append(centre + radius_m * along * portable.cis(heading + bend))
    return [resample(clamp_to_map(line, grid), min(grid.cell_m, radius_m / 6))[0] for line in lines]
