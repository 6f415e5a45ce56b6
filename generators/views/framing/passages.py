"""Views through an arch, and out of a cave."""

import numpy as np
from scipy.spatial import KDTree

from ...algorithms.planar.polylines import arc_lengths
from ...core.errors import OrogenError
from ...schema.features import Feature
from ...schema.play_tables import places_of
from .scenery import SENSOR_MM, Scenery, View

_EYE_M, _ARCH_LENS_MM, _CAVE_LENS_MM = 1.8, 24, 17
# Candidate camera positions: the distance in arch heights, and the angle from the arch's axis.
_ARCH_DISTANCES, _ARCH_ANGLES = (
    np.array([2.9, 2.4, 1.9, 1.4]),
    np.radians([0, -10, 10, -20, 20, -30, 30]),
)
_KINDS = {"arch": ("arch",), "cave": ("cave", "sea_cave")}
_SETTINGS = {"arch": "caves.arches", "cave": "caves.streams"}


def _bearing(direction: complex) -> float:
    """Convert a direction x + iy to radians clockwise from north."""
    return float(np.pi / 2 - np.angle(direction))


def _blocked_fraction(
    scenery: Scenery, starts: np.ndarray, ends: np.ndarray, z: np.ndarray
) -> np.ndarray:
    """Return the fraction of each horizontal sight line, at height `z`, that is underground."""
    lines = starts[..., None] + (ends - starts)[..., None] * np.linspace(0, 1, 24)
    return (scenery.surface.flat[scenery.cells(lines.real, lines.imag)] > z[..., None]).mean(
        axis=-1
    )


def _arch_view(scenery: Scenery, arch: Feature, aspect: float) -> tuple[float, View]:
    """Return the score and the view of the best camera position that looks through an arch."""
    points = np.array(arch["points"]) - scenery.grid.centre_m
    line, height_m = places_of(points), arch["height_m"]
    middle, axis = line[len(line) // 2], (line[-1] - line[0]) / abs(line[-1] - line[0])
    turns, away = (
        each.ravel()
        for each in np.meshgrid(np.r_[_ARCH_ANGLES, np.pi + _ARCH_ANGLES], _ARCH_DISTANCES)
    )
    directions, sight_m = axis * np.exp(1j * turns), points[:, 2].mean() + 0.3 * height_m
    eyes = middle - directions * away * height_m
    z = np.maximum(
        scenery.surface.flat[scenery.cells(eyes.real, eyes.imag)] + 1.5 * _EYE_M,
        sight_m - 0.15 * height_m,
    )
    level = np.full(len(eyes), sight_m)
    scores = (
        0.5 * away + np.log(height_m) + 3 * abs(np.cos(turns)) - 4 * abs(z - sight_m) / height_m
    )
    for aside in (0, 0.3j, -0.3j):
        near = middle + directions * height_m * (aside - 0.7)
        scores -= (4 if aside else 12) * _blocked_fraction(scenery, eyes, near, level)
    # Prefer sky or distant land behind the opening.
    for far in (4, 12):
        scores -= 3 * _blocked_fraction(
            scenery,
            middle + 0.7 * height_m * directions,
            middle + far * height_m * directions,
            level,
        )
    if len(scenery.obstacles):
        ahead = eyes + 6 * directions
        scores -= 5 * (KDTree(scenery.obstacles).query(np.c_[ahead.real, ahead.imag])[0] < 14)
    best = scores.argmax()
    pitch = np.arctan((sight_m + 0.4 * height_m - z[best]) / (away[best] * height_m))
    pitch = min(pitch, 0.6 * np.arctan(aspect * SENSOR_MM / 2 / _ARCH_LENS_MM))
    # Put the sun on the more open side, where no cliff shades the arch.
    flanks = (
        middle
        + 2.5 * height_m * directions[best] * np.array([1j, -1j])
        - height_m * directions[best]
    )
    side = (
        1 if _blocked_fraction(scenery, flanks, np.full(2, eyes[best]), level[:2]).argmin() else -1
    )
    bearing, position = _bearing(directions[best]), (eyes[best].real, eyes[best].imag, z[best])
    sun = bearing + side * np.radians(118), np.radians(30)
    return scores[best], View(position, bearing, float(pitch), _ARCH_LENS_MM, *sun)


def _cave_view(scenery: Scenery, cave: Feature, mouth: list[float]) -> tuple[float, View]:
    """Return the score and the view from inside a cave toward one of its mouths."""
    points = np.array(cave["points"])
    at = int(abs(points - mouth).sum(axis=1).argmin())
    inward = points[at:] if 2 * at < len(points) else points[at::-1]
    inward = inward - scenery.grid.centre_m
    line, half_m = places_of(inward), cave["width_m"] / 2
    # Go as far into the cave as the mouth stays in sight.
    offsets = abs(((line - line[0]) * np.exp(-1j * np.angle(line - line[0]))[:, None]).imag)
    along, hidden = arc_lengths(line), np.tril(offsets).max(axis=1) >= 0.45 * half_m
    # Stop short of the corner that hides it, so that there is a wall to each side.
    reach_m = min(6.5 * half_m, along[hidden].min(initial=np.inf) - 2 * half_m)
    eye = max(int((along < reach_m).sum()) - 1, 1)
    eye = max(min(eye, 2 * (len(line) - 1) // 3), 1)
    out, sea_m = line[0] - line[eye], scenery.grid.base_m(scenery.height)
    z, sill_m = (max(inward[each, 2], sea_m) + _EYE_M for each in (eye, 0))
    beyond = line[0] + out / abs(out) * np.array([3 * half_m, 150])
    score = abs(out) / half_m + 2 * (cave["kind"] == "cave")
    score -= 8 * _blocked_fraction(scenery, beyond[:1], beyond[1:], np.array([sill_m + half_m]))[0]
    pitch, position = np.arctan((sill_m - z) / abs(out)) + 0.06, (line[eye].real, line[eye].imag, z)
    sun = _bearing(out) + np.radians(14), np.radians(17)
    return score, View(position, _bearing(out), float(pitch), _CAVE_LENS_MM, *sun)


def passage_view(
    scenery: Scenery, passages: list[Feature], kind: str, aspect: float, take: int
) -> View:
    """Return a view through an arch or out of a cave, for the `kind` "arch" or "cave".

    `aspect` is the picture's height over its width. `take` 0 is the best view, 1 the next best, and
    so on. Raise `OrogenError` if the world has no such passage.
    """
    own = [each for each in passages if each["kind"] in _KINDS[kind]]
    if kind == "arch":
        views = [_arch_view(scenery, each, aspect) for each in own]
    else:
        views = [_cave_view(scenery, each, mouth) for each in own for mouth in each["mouths"]]
    if not views:
        raise OrogenError(
            f"This world has no {kind} to show. Raise caves.zones and {_SETTINGS[kind]}, or try the"
            " preset sea-arches."
        )
    return sorted(views, key=lambda each: -each[0])[take % len(views)][1]
