"""Vectors and curves along the last axis of an array."""

import numpy as np

from ...algorithms.noise.perlin import GOLDEN_ANGLE

UP = np.array([0.0, 0.0, 1.0])


def xyz(x: np.ndarray, y: np.ndarray | float, z: np.ndarray | float) -> np.ndarray:
    """Stack components into vectors. `y` and `z` broadcast to the shape of `x`."""
    result = np.empty((*x.shape, 3), x.dtype)
    result[..., 0], result[..., 1], result[..., 2] = x, y, z
    return result


def norm(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / norm(vectors)[..., None]


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the cross product, without the overhead of `np.cross` on small arrays."""
    x, y, z, u, v, w = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return xyz(y * w - z * v, z * u - x * w, x * v - y * u)


def steps(count: int) -> np.ndarray:
    """Return `count` even steps from 0 to 1."""
    return np.arange(count) / max(count - 1, 1)


def heading(angle: np.ndarray) -> np.ndarray:
    """Return horizontal unit vectors at angles in radians, anticlockwise from +X."""
    return xyz(np.cos(angle), np.sin(angle), 0)


def spiral(count: int, turn: float = 0) -> np.ndarray:
    """Return horizontal unit vectors a golden angle apart, starting at `turn` radians."""
    # Shoots that are a golden angle apart never line up, as in the phyllotaxis of real stems.
    return heading(GOLDEN_ANGLE * np.arange(count) + turn)


def fibonacci_sphere(count: int, lowest: float = -1, turn: float = 0) -> np.ndarray:
    """Return directions spread evenly over a sphere, from its top down to the height `lowest`."""
    z = 1 - (1 - lowest) * (np.arange(count)[:, None] + 0.5) / count
    return spiral(count, turn) * np.sqrt(1 - z * z) + z * UP


def bezier(start: np.ndarray, via: np.ndarray, end: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Return the points at `t` of a quadratic Bézier curve for each row."""
    t = t[..., None]
    return (
        (1 - t) ** 2 * start[..., None, :]
        + 2 * t * (1 - t) * via[..., None, :]
        + t * t * end[..., None, :]
    )


def sample_paths(paths: np.ndarray, which: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Interpolate `paths[which]` at `t`, from 0 at the first joint to 1 at the last."""
    points = paths.shape[1]
    place = t * (points - 1)
    before = np.minimum(place.astype(int), points - 2)
    flat, index = paths.reshape(-1, 3), which * points + before
    first = flat.take(index, axis=0)
    return first + (flat.take(index + 1, axis=0) - first) * (place - before)[..., None]


def even_indices(total: int, count: int) -> np.ndarray:
    """Return `count` indices spread over `total`, with the first and the last."""
    return np.rint(steps(count) * (total - 1)).astype(int)


def random_vectors(random: np.random.Generator, *shape: int) -> np.ndarray:
    """Return uniformly random vectors [*shape, 3] in the cube from -1 to 1."""
    return 2 * random.random((*shape, 3), np.float32) - 1
