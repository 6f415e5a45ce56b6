"""Fits Detail Boxes to a terrain with holes.

A patch of fine land knows the terrain's vertices and faces by the indices that they have without
holes. So a mesh with holes records which of those it has.
"""

import zlib
from dataclasses import replace

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry
from ....generators.views.detail_boxes.patch import ANCHORS, Patch
from ...data.sculpting import grid_of, made_points
from .holes import find_holes
from .layout import Layout, Subset, cropped_geometry, places_of
from .locating import locate

_SUBSET = "orogen_subset"
_DOMAINS = ("POINT", "FACE")


def record_subset(mesh: bpy.types.Mesh, subset: Subset, land: Geometry) -> None:
    mesh.pop(_SUBSET, None)
    if subset:
        # The steps between indices are nearly all 1, so they deflate to almost nothing.
        steps = {each: np.diff(subset[each], prepend=0).astype("<i4") for each in _DOMAINS}
        mesh[_SUBSET] = {
            "whole": [len(land.vertices), len(land.faces) + len(land.triangles)],
            "own": [len(each) for each in steps.values()],
            **{domain: zlib.compress(each.data, 1) for domain, each in steps.items()},
        }


def whole_counts(mesh: bpy.types.Mesh) -> tuple[int, int]:
    """Return the numbers of vertices and faces, with those in the holes that Generate kept."""
    counts, found = (len(mesh.vertices), len(mesh.polygons)), mesh.get(_SUBSET)
    return tuple(found["whole"]) if found and tuple(found["own"]) == counts else counts


def _renumbering(mesh: bpy.types.Mesh, domain: str, count: int) -> np.ndarray:
    """Return the index in the mesh of each element of the whole land, or -1."""
    kept = np.frombuffer(zlib.decompress(mesh[_SUBSET][domain]), "<i4").cumsum()
    indices = np.full(count, -1)
    indices[kept] = np.arange(len(kept))
    return indices


def around_holes(patch: Patch, mesh: bpy.types.Mesh) -> Patch:
    """Return the patch with the mesh's own indices, and without its faces over holes."""
    counts = len(mesh.vertices), len(mesh.polygons)
    if patch.land is None or patch.counts == counts or patch.counts != whole_counts(mesh):
        return patch
    grid = grid_of(mesh)
    holes = find_holes(Layout.of_mesh(mesh, places_of(made_points(mesh), grid)))
    layout = Layout.of_geometry(patch.land, grid)
    if not (is_kept := locate(holes, layout.centres) < 0).any():
        return patch._replace(land=None, water=None)
    land = cropped_geometry(patch.land, *layout.cropped(is_kept))
    vertices, faces = map(_renumbering, (mesh, mesh), _DOMAINS, patch.counts)
    # An anchor that was deleted has no weight on the rim of its hole.
    anchors = vertices[land.attributes[ANCHORS].astype(int)].clip(0).astype(np.float32)
    land, replaced = (
        replace(land, attributes=land.attributes | {ANCHORS: anchors}),
        faces[patch.replaced],
    )
    return patch._replace(land=land, replaced=replaced[replaced >= 0], counts=counts)
