"""The height of a terrain's mesh under points."""

from functools import cached_property

import bpy
import numpy as np

from ....generators.algorithms.mesh.raycast import heights_on
from ....generators.caves.surface import exposed_surface
from ...data.meshes import read_points, read_triangles
from ...data.parts import find_part
from ...data.sculpting import recorded_surface


def _triangles(mesh: bpy.types.Mesh) -> np.ndarray:
    corners, vertex_at = read_triangles(mesh)
    return vertex_at[corners]


class Ground:
    """A terrain's land and open caves. The meshes are read once, and only if a height is needed.

    Places are rows that start with x and y in map space. Heights are NaN where there is no land.
    """

    def __init__(self, scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
        self._scene, self.terrain = scene, terrain

    @cached_property
    def _land(self) -> tuple[np.ndarray, np.ndarray]:
        return np.nan_to_num(read_points(self.terrain.data)), _triangles(self.terrain.data)

    @cached_property
    def _unsculpted(self) -> np.ndarray | None:
        recorded = recorded_surface(self.terrain.data)
        return None if recorded is None or np.array_equal(recorded, self._land[0]) else recorded

    @cached_property
    def _caves(self) -> tuple[np.ndarray, np.ndarray] | None:
        caves = find_part(self._scene, self.terrain, "caves")
        return caves and (np.nan_to_num(read_points(caves.data)), _triangles(caves.data))

    def _heights(self, places: np.ndarray, vertices: np.ndarray) -> np.ndarray:
        places = np.nan_to_num(places[:, :2]).clip(-1e9, 1e9)
        heights = heights_on(vertices, self._land[1], places)
        if self._caves:
            top = exposed_surface(*self._caves, places)[0]
            heights = np.where(np.isnan(top), heights, top)
        return heights

    def heights(self, places: np.ndarray) -> np.ndarray:
        return self._heights(places, self._land[0]) if len(places) else np.empty(0, np.float32)

    def lifts(self, places: np.ndarray) -> np.ndarray:
        """Return how far rows of x, y and z are above the ground.

        A point may have been put there before or after new sculpting. The nearer surface counts.
        """
        lifts = places[:, 2] - self.heights(places)
        if not len(places) or self._unsculpted is None:
            return lifts
        before = places[:, 2] - self._heights(places, self._unsculpted)
        return np.where(abs(before) < abs(lifts), before, lifts)
