"""Levels of detail for any terrain mesh, by vertex clustering (Rossignac and Borrel 1993).

The vertices in each square of a horizontal grid merge into their mean. Boundary vertices, also
those around holes, stay, so no cracks open between neighbours at different levels.
"""

import numpy as np

from .render_mesh import area_normals


def _boundary_mask(faces: np.ndarray, count: int) -> np.ndarray:
    ends = np.sort(np.c_[faces.ravel(), np.roll(faces, 1, axis=1).ravel()].astype(np.int64), 1)
    sides, uses = np.unique(ends @ [count, 1], return_counts=True)
    rim = np.zeros(count, bool)
    rim[np.concatenate(np.divmod(sides[uses == 1], count))] = True
    return rim


def cluster_vertices(values: np.ndarray, faces: np.ndarray, step: int) -> tuple[np.ndarray, ...]:
    """Merge vertices in squares of `step` times their mean spacing, without flipping a triangle.

    `values` has a row per vertex: x, y, z and any other attributes. Return the merged rows, the
    triangles, and the input triangle that each came from.
    """
    upward = area_normals(values[:, :3], faces)[:, 2]
    spacing_m = max(float(np.sqrt(abs(upward).mean())), 1e-6)
    squares = np.floor((values[:, :2] - values[:, :2].min(axis=0)) / (step * spacing_m) + 0.1)
    square = np.unique(squares @ [1, 1j], return_inverse=True)[1]
    fixed, own = _boundary_mask(faces, len(values)), -1 - np.arange(len(values))
    while True:
        group = np.unique(np.where(fixed, own, square), return_inverse=True)[1]
        sums = np.stack([np.bincount(group, column) for column in values.T], axis=1)
        means, merged = (sums / np.bincount(group)[:, None]).astype(np.float32), group[faces]
        kept = np.flatnonzero((merged != np.roll(merged, 1, axis=1)).all(axis=1))
        flipped = faces[kept[area_normals(means[:, :3], merged[kept])[:, 2] * upward[kept] <= 0]]
        if fixed[flipped].all():
            return means, merged[kept].astype(np.int32), kept
        fixed[flipped] = True
