"""Finds aerial and ground-level views, by scoring thousands of candidate cameras.

Each candidate is ray-marched over the heightfield along a few vertical columns of its picture. That
estimates how much of the picture shows water, summits, forest and so on.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ...core.grid import blur, slope_degrees
from .scenery import SENSOR_MM, Scenery, View

_LENS_MM = 30
# The tangent of each picture column's angle from the direction of view.
_COLUMNS = np.linspace(-1, 1, 9, dtype=np.float32) * (SENSOR_MM / 2 / _LENS_MM)
_STEPS, _CANDIDATES, _FINALISTS, _TAKES = 56, 4000, 12, 32
_EYE_M, _CLEARANCE_M = 2.8, 16
_SUN_HEIGHTS = np.radians([25, 34, 46])
# Relative to the camera's bearing, in order of preference.
_SUN_AZIMUTHS = np.radians([-105, 105, -85, 85, -125, 125])


@dataclass(frozen=True)
class _Candidates:
    """Candidate cameras, and samples along their rays, indexed [view, column, step]."""

    scenery: Scenery
    eyes: np.ndarray
    bearings: np.ndarray
    distances: np.ndarray
    # The slopes (rise over run) of the rays at the picture's bottom and top.
    frame: tuple[float, float]

    @cached_property
    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of every sample."""
        east, north = (f(self.bearings)[:, None, None] for f in (np.sin, np.cos))
        x, y, _ = self.eyes.T[..., None, None]
        aside = _COLUMNS[:, None]
        eastward, northward = east + aside * north, north - aside * east
        return x + self.distances * eastward, y + self.distances * northward

    @cached_property
    def _cells(self) -> np.ndarray:
        return self.scenery.cells(*self.places)

    def sample(self, field: np.ndarray) -> np.ndarray:
        """Return a field's value at every sample."""
        return field.ravel()[self._cells]

    @cached_property
    def skylines(self) -> np.ndarray:
        """The running maximum along each ray of the slope from the eye, clipped to the frame."""
        slopes = (self.sample(self.scenery.tops) - self.eyes[:, 2, None, None]) / self.distances
        return np.maximum.accumulate(slopes, axis=2).clip(*self.frame).astype(np.float32)

    @cached_property
    def areas(self) -> np.ndarray:
        """The fraction of the picture that each sample fills, which is 0 if it is hidden."""
        bottom, top = np.array(self.frame, np.float32)
        return np.diff(self.skylines, axis=2, prepend=bottom) / ((top - bottom) * len(_COLUMNS))

    def coverage(self, what: np.ndarray, saturation: float = 1) -> np.ndarray:
        """Return tanh(f / saturation) per view, for the fraction f that shows `what`."""
        return np.tanh((self.areas * what).sum(axis=(1, 2)) / saturation)

    def _representativeness(self) -> np.ndarray:
        """Compare each picture's mix of dry ground types with the map's: 1 if they are the same.

        This is the Bhattacharyya coefficient, sum(sqrt(p * q)).
        """
        usual, kinds = np.bincount(self.scenery.kinds.ravel())[1:], self.sample(self.scenery.kinds)
        if not len(usual):
            return np.zeros(len(kinds))
        shown = np.array([self.coverage(kinds == kind + 1) for kind in range(len(usual))])
        return np.sqrt(usual / max(usual.sum(), 1)) @ np.sqrt(shown / shown.sum(axis=0).clip(1e-6))

    def base_score(self) -> np.ndarray:
        """Score typical ground, water, distant summits, and a varied skyline inside the frame."""
        scenery, inside = self.scenery, self.scenery.contains(*self.places)
        high = self.sample(scenery.height) > np.quantile(scenery.surface[::4, ::4], 0.97)
        distant = self.distances > min(scenery.grid.size_m / 6, 3000)
        summits = self.coverage(high * distant * inside, 0.02) * min(
            12 * np.ptp(scenery.surface) / scenery.grid.size_m, 1
        )
        skyline_variation = np.tanh(25 * self.skylines[..., -1].std(axis=1))
        cropped = (self.skylines[..., -1] > 0.9 * self.frame[1]).mean(axis=1)
        wet = self.coverage((self.sample(scenery.depth) > 0) * inside, 0.08)
        return (
            4 * self._representativeness()
            + 1.7 * wet
            + 1.6 * summits
            + 0.5 * skyline_variation
            - 4 * cropped
        )


def _best_light(candidate: _Candidates) -> tuple[float, float, float]:
    """Return a lighting score for one view, and the bearing and elevation of its best sun.

    The score is the sunlit fraction of the picture, less penalties for the sun's position.
    """
    scenery, (x, y) = candidate.scenery, (each[..., None] for each in candidate.places)
    along = np.geomspace(2 * scenery.grid.cell_m, scenery.grid.size_m / 3, 16)
    ground, whole = candidate.sample(scenery.tops)[..., None], max(candidate.areas.sum(), 1e-6)
    lights = []
    for turn, bearing in enumerate(candidate.bearings[0] + _SUN_AZIMUTHS):
        cells = scenery.cells(x + along * np.sin(bearing), y + along * np.cos(bearing))
        horizon = ((scenery.tops.ravel()[cells] - ground) / along).max(axis=-1)
        for rank, height in enumerate(_SUN_HEIGHTS):
            lit = (candidate.areas * (horizon < np.tan(height))).sum() / whole
            # Prefer a low sun from the side, which shows relief best.
            lights.append((float(lit) - 0.01 * turn - 0.14 * rank, float(bearing), float(height)))
    return max(lights)


def _best_lit(candidates: _Candidates, scores: np.ndarray) -> tuple[_Candidates, View]:
    """Add lighting to the scores of the top candidates, and return the winner with pitch 0."""
    found = []
    for index in np.argsort(-scores)[:_FINALISTS]:
        one = replace(
            candidates, eyes=candidates.eyes[[index]], bearings=candidates.bearings[[index]]
        )
        lit, *sun = _best_light(one)
        view = View(tuple(one.eyes[0].tolist()), float(one.bearings[0]), 0, _LENS_MM, *sun)
        found.append((scores[index] + 1.5 * lit, one, view))
    return max(found, key=lambda each: each[0])[1:]


def _best_for_take(
    candidates: _Candidates, scores: np.ndarray, take: int
) -> tuple[_Candidates, View]:
    """Return the best view that is well away from those of the earlier takes."""
    for _ in range(take % _TAKES):
        away_m = np.linalg.norm(candidates.eyes - _best_lit(candidates, scores)[1].position, axis=1)
        scores = scores - 100 * (away_m < candidates.scenery.grid.size_m / 16)
    return _best_lit(candidates, scores)


def _random_positions(scenery: Scenery, random: np.random.Generator, count: int) -> np.ndarray:
    sides = np.array([[scenery.grid.width_m], [scenery.grid.length_m]])
    return (random.uniform(-0.47, 0.47, (2, count)) * sides).astype(np.float32)


def aerial_view(scenery: Scenery, aspect: float, take: int) -> View:
    """Look across the land from above its hills, with the horizon near the top.

    `aspect` is the picture's height over its width. Each `take` gives another view.
    """
    grid, random, half = scenery.grid, np.random.default_rng(0), aspect * _COLUMNS[-1]
    x, y = _random_positions(scenery, random, _CANDIDATES // 3)
    below = blur(scenery.surface, grid.size_m / 30, grid).ravel()[scenery.cells(x, y)]
    z = np.maximum(below, np.quantile(scenery.surface, 0.7)) + 0.075 * grid.size_m
    bearings = (np.arctan2(-x, -y) + random.normal(0, 0.35, len(x))).astype(np.float32)
    pitch, distances = -np.arctan(0.65 * half), grid.size_m * np.geomspace(0.02, 2.5, _STEPS)
    frame = np.tan(pitch - np.arctan(half)), np.tan(pitch + np.arctan(half))
    candidates = _Candidates(scenery, np.c_[x, y, z], bearings, distances.astype(np.float32), frame)
    scores = candidates.base_score() - 9 * candidates.coverage(
        ~scenery.contains(*candidates.places)
    )
    scores -= 6 * candidates.coverage(distances < 0.15 * grid.size_m)
    return replace(_best_for_take(candidates, scores, take)[1], pitch=float(pitch))


def _ground_positions(scenery: Scenery, random: np.random.Generator) -> np.ndarray:
    """Return random camera positions on dry, open, gentle ground, most densely near water."""
    grid, (x, y) = scenery.grid, scenery.grid.axes_m()
    wet = (scenery.depth > 0).astype(np.float32)
    fitness = (1 - wet) * (slope_degrees(scenery.height, grid) < 24) * (scenery.forest < 0.15)
    fitness *= (abs(x) < 0.47 * grid.width_m) & (abs(y) < 0.47 * grid.length_m)[:, None]
    fitness = fitness * (0.05 + blur(wet, max(25, 2 * grid.cell_m), grid)) + 1e-9
    fitness = fitness.ravel().astype(float).cumsum()
    cells = fitness.searchsorted(fitness[-1] * random.random(_CANDIDATES))
    row, column = np.divmod(cells, grid.columns)
    lift_m = _EYE_M + scenery.low_poly * grid.size_m / 110
    return np.c_[x[column], y[row], scenery.surface[row, column] + np.float32(lift_m)]


def _look_at_towns(
    scenery: Scenery, eyes: np.ndarray, bearings: np.ndarray, random: np.random.Generator
) -> None:
    """Move up to a third of the cameras to the outskirts of towns and aim them there, in place."""
    if not len(scenery.towns):
        return
    x, y, scale = random.choice(scenery.towns, len(eyes) // 3).T
    toward, away_m = random.uniform(0, 2 * np.pi, len(x)), scale * random.uniform(65, 110, len(x))
    x, y = x - away_m * np.sin(toward), y - away_m * np.cos(toward)
    cells = scenery.cells(x, y)
    own = np.flatnonzero((scenery.depth.flat[cells] == 0) & scenery.contains(x, y))
    eyes[own] = np.c_[x, y, scenery.surface.flat[cells] + _EYE_M * (1 + scale)][own]
    bearings[own] = (toward + random.uniform(-0.15, 0.15, len(x)))[own]


def _shows_town(candidates: _Candidates) -> np.ndarray | float:
    if not len(towns := candidates.scenery.towns):
        return 0
    x, y = (each[:, len(_COLUMNS) // 2] for each in candidates.places)
    away_m, town = KDTree(towns[:, :2]).query(np.stack([x, y], axis=-1))
    inside = (away_m < 30 * towns[town, 2]) & (candidates.distances > 30 * towns[town, 2])
    return candidates.coverage(inside[:, None], 0.02)


def ground_view(scenery: Scenery, aspect: float, take: int) -> View:
    """Look from open ground at eye level, ideally at trees, water and distant heights.

    `aspect` is the picture's height over its width. Each `take` gives another view.
    """
    grid, random, half = scenery.grid, np.random.default_rng(0), aspect * _COLUMNS[-1]
    eyes = _ground_positions(scenery, random)
    # Half of them look roughly toward the summit.
    (x, y), (row, column) = grid.axes_m(), divmod(int(scenery.height.argmax()), grid.columns)
    bearings = np.arctan2(x[column] - eyes[:, 0], y[row] - eyes[:, 1])
    bearings += np.resize([0.3, np.pi], len(eyes)) * random.uniform(-1, 1, len(eyes))
    _look_at_towns(scenery, eyes, bearings, random)
    distances = np.geomspace(5, max(grid.size_m, 10), _STEPS).astype(np.float32)
    candidates = _Candidates(scenery, eyes, bearings, distances, (-0.8 * half, 1.25 * half))
    dry, wooded = candidates.sample(scenery.depth) == 0, candidates.sample(scenery.forest) > 0.4
    scores = candidates.base_score() + 0.9 * candidates.coverage(dry * (distances < 25), 0.15)
    scores += (
        0.9
        * min(5 * scenery.forest.mean(), 1)
        * candidates.coverage(wooded * (distances > 25) * (distances < 250), 0.07)
    )
    scores += 1.8 * candidates.coverage(dry * (distances > min(300, grid.size_m / 6)), 0.1)
    scores -= 6 * candidates.coverage((distances < 120) * (candidates.skylines > 0.02))
    scores -= 12 * candidates.coverage(~scenery.contains(*candidates.places) * dry)
    if len(scenery.obstacles):
        ahead = eyes[:, :2] + 0.5 * _CLEARANCE_M * np.c_[np.sin(bearings), np.cos(bearings)]
        away, _ = KDTree(scenery.obstacles, compact_nodes=False, balanced_tree=False).query(ahead)
        scores -= 3 * (away < _CLEARANCE_M)
    scores += 5 * _shows_town(candidates)
    # Prefer low ground, from which the relief looks taller.
    scores -= (eyes[:, 2] - scenery.surface.min()) / max(np.ptp(scenery.surface), grid.size_m / 30)
    best, view = _best_for_take(candidates, scores, take)
    # Pitch so that a low skyline lies above the picture's middle, and a high one below its top.
    pitch = np.arctan(max(float(best.skylines[..., -1].max()) - 0.7 * half, -0.15 * half))
    return replace(view, pitch=float(pitch))
