"""Where a character can go in a level: as a mesh, and as maps."""

import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.algorithms.mesh.render_mesh import render_mesh
from ...generators.core.lazy_maps import elementwise
from ...generators.pipeline.world import World
from ...generators.views.lines import navigation_of
from .items import Item
from .output import Entry, Output
from .quick_png import as_white


def write_navigation(output: Output, world: World) -> Entry:
    """Write the navigation files, if the world is playable. Return their part of the manifest."""
    if "walkable" not in world.arrays:
        return {}
    items = []
    if (found := navigation_of(world)) and len(found[1]):
        white = np.ones((len(found[0]), 4), np.float32)
        items.append(Item("navigation", render_mesh(Geometry(*found, white))))
    entry = {
        "mesh": output.meshes("navigation/navigation", items).get("navigation"),
        **{
            name: output.image(f"navigation/{name}.png", elementwise(as_white, world.arrays[name]))
            for name in ("walkable", "reachable")
        },
        **{name: world.recipe[f"walking.{name}"] for name in ("slope_degrees", "wade_m")},
    }
    return {"navigation": entry}
