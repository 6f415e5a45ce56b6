"""What an artist does to a terrain's mesh, and how to look at it afterwards."""

import numpy as np
from support import vertices

RED = np.float32([0.9, 0.02, 0.03, 1])


def read(items, part, width=1, dtype=np.float32):
    items.foreach_get(part, values := np.empty(len(items) * width, dtype))
    return values.reshape(-1, width).squeeze()


def centres(mesh):
    return read(mesh.polygons, "center", 3)


def away(points, x=600, y=-400):
    return np.hypot(points[:, 0] - x, points[:, 1] - y)


def coloured_points(mesh):
    """Return the position and the RGBA of each element of `Colour`."""
    attribute, points = mesh.attributes["Colour"], vertices(mesh)
    if attribute.domain == "CORNER":
        points = points[read(mesh.loops, "vertex_index", dtype=np.int32)]
    return points, read(attribute.data, "color", 4)


def spray(mesh, radius_m=500, soft_m=1e-3, colour=RED, **place):
    points, colours = coloured_points(mesh)
    share = ((radius_m - away(points, **place)) / soft_m).clip(0, 1)[:, None]
    colours = colours * (1 - share) + colour * share
    mesh.attributes["Colour"].data.foreach_set("color", colours.astype(np.float32).ravel())
    return share[:, 0]


def with_bmesh(mesh, edit):
    import bmesh

    (editable := bmesh.new()).from_mesh(mesh)
    edit(editable, bmesh.ops)
    editable.to_mesh(mesh)
    editable.free()


def dig(mesh, radius_m=400, kind="FACES", x=-900, y=700):
    def edit(editable, ops):
        if kind == "VERTS":
            found = [e for e in editable.verts if np.hypot(e.co.x - x, e.co.y - y) < radius_m]
        else:
            is_near = away(centres(mesh), x, y) < radius_m
            found = [each for each, near in zip(editable.faces, is_near, strict=True) if near]
        assert found
        ops.delete(editable, geom=found, context=kind)

    with_bmesh(mesh, edit)


def shown(blender, target):
    return target.evaluated_get(blender.context.evaluated_depsgraph_get())


def is_open(blender, terrain, x=-900, y=700):
    return not shown(blender, terrain).ray_cast((x + 0.3, y + 0.7, 9000), (0, 0, -1))[0]


def kept(blender):
    return [each for each in blender.data.objects if "(Kept)" in each.name]


def raise_with_multires(blender, terrain, mode="SIMPLE", levels=1):
    """Sculpt a cone 300 m high and 700 m in radius."""
    with blender.context.temp_override(object=terrain):
        terrain.modifiers.new("Multires", "MULTIRES")
        for _ in range(levels):
            blender.ops.object.multires_subdivide(modifier="Multires", mode=mode)
    points = vertices(shown(blender, terrain).data)
    points[:, 2] += 300 * (1 - away(points) / 700).clip(0)
    shape = blender.data.objects.new("Shape", blender.data.meshes.new("Shape"))
    shape.data.from_pydata(points.tolist(), [], [])
    blender.context.scene.collection.objects.link(shape)
    blender.context.view_layer.update()
    with blender.context.temp_override(object=terrain, selected_editable_objects=[shape]):
        blender.ops.object.multires_reshape(modifier="Multires")
    blender.data.objects.remove(shape)
