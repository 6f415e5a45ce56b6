"""What a terrain in Blender looks like from outside."""

import shutil

import numpy as np
from support import ROOT, vertices

import orogen


def stored_world(name, folder):
    """Return a world that the release wrote."""
    shutil.unpack_archive(ROOT / f"tests/stored/world-1-{name}.zip", folder / name)
    return orogen.load(folder / name)


def reopened(blender, folder):
    """Save the file and open it again, with nothing cached. Return the current terrain."""
    from orogen.operators.processes import stop_workers
    from orogen.scene.builders.terrain import find_terrain

    blender.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"), compress=False)
    stop_workers()
    blender.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))
    return find_terrain(blender.context.scene)


def evaluated(blender, target):
    return target.evaluated_get(blender.context.evaluated_depsgraph_get()).data


def colours(mesh, name="Colour"):
    found = np.empty((len(mesh.attributes[name].data), 4), np.float32)
    mesh.attributes[name].data.foreach_get("color", found.ravel())
    return found


def triangles(mesh):
    found = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", found.ravel())
    return found


def area_from_above(mesh):
    """Return the area of all faces, which counts twice where they overlap."""
    a, b, c = (vertices(mesh)[triangles(mesh)].astype(float)).transpose(1, 0, 2)
    return abs(np.cross(b - a, c - a)[:, 2]).sum() / 2


def open_edges(mesh):
    """Count the edges that do not have two faces, apart from those on the map's outline."""
    faces, points = triangles(mesh), vertices(mesh)[:, :2]
    pairs = np.sort(np.c_[faces.ravel(), np.roll(faces, 1, axis=1).ravel()]).astype(np.int64)
    edges, counts = np.unique(pairs @ (len(points), 1), return_counts=True)
    ends = points[np.c_[np.divmod(edges[counts != 2], len(points))]]
    return int((abs(ends) < abs(points).max(axis=0) - 0.01).any(axis=1).all(axis=1).sum())


def exported_heights(blender, folder):
    """Export maps into `folder`/maps, and return their heights with row 0 in the south."""
    from orogen.formats.heightmaps import read_heightmap

    assert blender.ops.orogen.export(target="maps", directory=str(folder / "maps")) == {"FINISHED"}
    return read_heightmap(str(folder / "maps/height.tif"), orogen.Recipe().section("shape")).height
