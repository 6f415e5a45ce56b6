"""The height of a terrain's mesh under points."""

from functools import cached_property

import bpy
import numpy as np

from ....generators.algorithms.mesh.raycast import heights_on
from ....generators.caves.surface import exposed_surface
from ...data.meshes import read_points, read_triangles
from ...data.modifiers import find_multires
from ...data.parts import find_part
from ...data.scratch import evaluated_mesh, unmodified_copy
from ...data.sculpting import recorded_surface

# A mesh's vertices and triangles.
_Surface = tuple[np.ndarray, np.ndarray]


def _surface(mesh: bpy.types.Mesh) -> _Surface:
    corners, vertex_at = read_triangles(mesh)
    return np.nan_to_num(read_points(mesh)), vertex_at[corners]


class Ground:
    """A terrain's land and open caves. The meshes are read once, and only if a height is needed.

    Places are rows that start with x and y in map space. Heights are NaN where there is no land.
    """

    def __init__(self, scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
        self._scene, self.terrain = scene, terrain

    @property
    def has_multires(self) -> bool:
        return find_multires(self.terrain) is not None

    @cached_property
    def _plain(self) -> _Surface:
        return _surface(self.terrain.data)

    @cached_property
    def _shown(self) -> _Surface:
        if not self.has_multires:
            return self._plain
        with unmodified_copy(self.terrain, but="MULTIRES") as copy:
            return _surface(evaluated_mesh(copy))

    @cached_property
    def _unsculpted(self) -> _Surface | None:
        (vertices, triangles), recorded = self._plain, recorded_surface(self.terrain.data)
        if recorded is None or (np.array_equal(recorded, vertices) and not self.has_multires):
            return None
        return recorded, triangles

    @cached_property
    def _caves(self) -> _Surface | None:
        caves = find_part(self._scene, self.terrain, "caves")
        return caves and _surface(caves.data)

    def _heights(self, places: np.ndarray, land: _Surface) -> np.ndarray:
        places = np.nan_to_num(places[:, :2]).clip(-1e9, 1e9)
        heights = heights_on(*land, places)
        if self._caves:
            top = exposed_surface(*self._caves, places)[0]
            heights = np.where(np.isnan(top), heights, top)
        return heights

    def heights(self, places: np.ndarray) -> np.ndarray:
        return self._heights(places, self._shown) if len(places) else np.empty(0, np.float32)

    def relief(self, places: np.ndarray) -> np.ndarray:
        """Return how far Multires raises the land, which the world knows nothing of."""
        if not len(places) or not self.has_multires:
            return np.zeros(len(places), np.float32)
        return np.nan_to_num(self.heights(places) - self._heights(places, self._plain))

    def lifts(self, places: np.ndarray) -> np.ndarray:
        """Return how far rows of x, y and z are above the ground.

        A point may have been put there before or after new sculpting. The nearer surface counts.
        """
        lifts = places[:, 2] - self.heights(places)
        if not len(places) or self._unsculpted is None:
            return lifts
        before = places[:, 2] - self._heights(places, self._unsculpted)
        return np.where(abs(before) < abs(lifts), before, lifts)
