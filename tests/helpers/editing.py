"""What an artist does in Blender."""

import numpy as np
from support import vertices


def generate(blender, **arguments):
    from orogen.scene.builders.terrain import find_terrain

    assert blender.ops.orogen.generate(**arguments) == {"FINISHED"}
    return find_terrain(blender.context.scene)


def recipe(terrain):
    from orogen.scene.builders.terrain import stored_recipe

    return stored_recipe(terrain)


def add(blender, kind):
    from orogen.scene.edit.sidebar import current_owner

    blender.ops.orogen.add_layer(kind=kind)
    sidebar = current_owner(blender.context.scene).orogen
    return sidebar.layers[sidebar.active_layer]


def hill(points, x=600, y=-400):
    return np.maximum(1 - ((points[:, 0] - x) ** 2 + (points[:, 1] - y) ** 2) / 500**2, 0) ** 2


def sculpt(terrain, height_m, **place):
    points = vertices(terrain.data)
    points[:, 2] += height_m * hill(points, **place)
    terrain.data.vertices.foreach_set("co", points.ravel())
    return points


def summit(terrain):
    points = vertices(terrain.data)
    return points[points[:, 2].argmax()]


def select(blender, *objects):
    for each in blender.context.view_layer.objects:
        each.select_set(each in objects)
    blender.context.view_layer.objects.active = objects[0]


def paint(blender, terrain, **place):
    blender.ops.orogen.paint_mask()
    colours = np.repeat(hill(vertices(terrain.data), **place), 4).astype(np.float32)
    terrain.data.color_attributes.active_color.data.foreach_set("color", colours)


def add_level(blender, height_m):
    settings = add(blender, "perlin").settings
    settings.low_m = settings.high_m = height_m
    return settings
