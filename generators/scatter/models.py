"""Life-size models of each species, with their feet at the origin.

Each reaches below the ground, so that its downhill side does not hang in the air.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from ..colour.srgb import parse, to_linear
from ..mesh.geometry import Geometry
from ..recipe import Recipe

_BARK = "#4d3d2e"


@dataclass
class _Sculptor:
    """Gathers separate triangles, each with one colour."""

    low_poly: bool

    def __post_init__(self) -> None:
        self.random = np.random.default_rng(7)
        self._corners: list[np.ndarray] = []
        self._colours: list[np.ndarray] = []

    def add(self, corners: np.ndarray, colour: str, shade: float = 1) -> None:
        spread = 0.08 if self.low_poly else 0.3
        colours = np.tile(to_linear(parse(colour)), (len(corners), 1))
        colours[:, :3] *= shade * self.random.uniform(1 - spread, 1 + spread, (len(corners), 1))
        self._corners.append(corners)
        self._colours.append(colours.clip(0, 1))

    def cone(self, bottom: float, top: float, radius: float, sides: int, colour: str) -> None:
        angle = 2 * np.pi * (np.arange(sides) / sides + self.random.random())
        rim = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), [bottom] * sides])
        self._fan(rim, top, colour)
        self._fan(rim[::-1], bottom, colour)

    def boughs(self, bottom: float, top: float, radius: float, colour: str) -> None:
        """Add a whorl of drooping branches."""
        angle = 2 * np.pi * (np.arange(14) / 14 + self.random.random())
        reach = np.tile([1, 0.45], 7) * self.random.uniform(0.8, 1.15, 14)
        z = top + (bottom - top) * reach
        x, y = radius * reach * np.cos(angle), radius * reach * np.sin(angle)
        self._fan(np.column_stack([x, y, z]), top, colour)

    def _fan(self, rim: np.ndarray, apex_z: float, colour: str) -> None:
        apex = np.broadcast_to([0, 0, apex_z], rim.shape)
        self.add(np.stack([rim, np.roll(rim, -1, axis=0), apex], axis=1), colour)

    def lump(self, centre: np.ndarray, radii: np.ndarray, colour: str, shade: float = 1) -> None:
        points = self.directions(14) * self.random.uniform(0.85, 1.1, (14, 1))
        corners = points[ConvexHull(points).simplices]
        inward = np.linalg.det(corners) < 0
        corners[inward] = corners[inward, ::-1]
        self.add(centre + corners * radii, colour, shade)

    def foliage(self, centre: np.ndarray, radii: np.ndarray, leaves: int, colour: str) -> None:
        """Add a crown: one lump in low-poly, or else sprays of leaves around a dark core."""
        if self.low_poly:
            self.lump(centre, radii, colour)
            return
        self.lump(centre, 0.8 * radii, colour, shade=0.7)
        outward = self.directions(leaves)[:, None]
        spray = self.random.normal(0, 0.17, (leaves, 3, 3))
        spray -= 0.6 * outward * (spray * outward).sum(axis=-1, keepdims=True)
        reach = self.random.uniform(0.8, 1.05, (leaves, 1, 1))
        self.add(centre + (outward * reach + spray) * radii, colour, shade=1.1)

    def directions(self, count: int) -> np.ndarray:
        """Return unit vectors spread evenly over a sphere, along a Fibonacci spiral."""
        z = 1 - (2 * np.arange(count) + 1) / count
        angle = 2.399963 * np.arange(count) + self.random.uniform(0, 2 * np.pi)
        ring = np.sqrt(1 - z * z)
        return np.column_stack([ring * np.cos(angle), ring * np.sin(angle), z])

    def finish(self) -> Geometry:
        corners = np.concatenate(self._corners).reshape(-1, 3).astype(np.float32)
        vertices, index = np.unique(corners, axis=0, return_inverse=True)
        faces = index.reshape(-1, 3).astype(np.int32)
        return Geometry(vertices, faces, np.concatenate(self._colours), flat=True)


def _conifer(sculptor: _Sculptor, recipe: Recipe) -> None:
    needles = recipe["scatter.needles"]
    sculptor.cone(-1, 13, 0.55 if sculptor.low_poly else 0.35, 5, _BARK)
    if sculptor.low_poly:
        for bottom, top, radius in ((2.5, 9.5, 4.2), (6.5, 13, 3.2), (10.3, 16.5, 2.1)):
            sculptor.cone(bottom, top, radius, 6, needles)
        return
    for share in np.linspace(0, 1, 11):
        bottom = 2 + 13.5 * share
        sculptor.boughs(bottom, bottom + 4 - 1.5 * share, 4.1 - 3.4 * share, needles)


def _broadleaf(sculptor: _Sculptor, recipe: Recipe) -> None:
    leaves = recipe["scatter.leaves"]
    sculptor.cone(-1, 11, 0.7 if sculptor.low_poly else 0.45, 6, _BARK)
    sculptor.foliage(np.array([0, 0, 9]), np.array([4, 4, 3.8]), 110, leaves)
    for direction in sculptor.directions(3 if sculptor.low_poly else 8):
        centre = np.array([0, 0, 7.6]) + direction * [3.5, 3.5, 2.6]
        radii = sculptor.random.uniform(2, 2.7) * np.array([1, 1, 0.85])
        sculptor.foliage(centre, radii, 55, leaves)


def _bush(sculptor: _Sculptor, recipe: Recipe) -> None:
    for x, y, radius in ((0, 0, 1.7), (1.3, 0.5, 1.2), (-0.8, -1.1, 1.1)):
        centre, radii = np.array([x, y, 0.3 * radius]), np.full(3, radius)
        sculptor.foliage(centre, radii, 45, recipe["scatter.leaves"])


def _rock(sculptor: _Sculptor, recipe: Recipe) -> None:
    sculptor.lump(np.array([0, 0, 0.1]), np.array([1.7, 1.25, 1.2]), recipe["colour.rock"])
    sculptor.lump(np.array([1.3, 0.7, -0.1]), np.array([0.8, 0.9, 0.8]), recipe["colour.rock"])


def model(species: str, recipe: Recipe) -> Geometry:
    sculptor = _Sculptor(low_poly=recipe["mesh.style"] == "low-poly")
    shapes = {"conifer": _conifer, "broadleaf": _broadleaf, "bush": _bush, "rock": _rock}
    shapes[species](sculptor, recipe)
    return sculptor.finish()
