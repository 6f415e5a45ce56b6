"""The buildings, gates, bridges and other objects of a level, and how a game should treat them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..algorithms.mesh.render_mesh import RenderMesh, render_mesh
from ..assets.plants.parts import join
from ..assets.props.models import prop_model
from ..assets.props.palette import GREY_WOOD
from ..assets.props.shapes import box
from ..pipeline.world import World
from ..schema.site_sizes import SPAN_M
from ..views.lines import shown_year
from ..views.props import PROPS, props_of
from ..views.structures.layout import STRUCTURE_PROPS
from .prototypes import Model, ModelPart

# The modules that follow a path's heights, and not the ground.
SPANNING_KINDS = ("bridge", "trestle", *STRUCTURE_PROPS)
CROSSING_KINDS = ("ford", *SPANNING_KINDS)
# These get no collider: a player walks through or over them.
_PASSABLE = ("key", "grass_node", "bush_node", "herd", "ford")
# A cave's mouth belongs over a hole, and a bridge may span one.
_NEEDS_NO_GROUND = ("dungeon", *SPANNING_KINDS)
# Each level of detail's draw distance in multiples of the model's size, and the smallest size
# assumed. Set by eye.
_LOD_DISTANCE_FACTORS, _SMALLEST_M = (10, 40, 250), 4


@dataclass(frozen=True, eq=False)
class Objects:
    """The placed objects of a level, by kind."""

    # For each kind, a record array with the columns of `POSES`.
    poses: Mapping[str, Any] = field(default_factory=dict)
    # The variants of each kind whose models replace the built-in ones.
    models: Mapping[str, list[Model]] = field(default_factory=dict)

    def only(self, chosen: Mapping[str, np.ndarray]) -> "Objects":
        """Keep the poses that each kind's mask selects, and drop kinds that have none left."""
        poses = {kind: each[chosen[kind]] for kind, each in self.poses.items()}
        return replace(self, poses={kind: each for kind, each in poses.items() if len(each)})

    def in_year(self, year: int) -> "Objects":
        return self.only({kind: each.year <= year for kind, each in self.poses.items()})

    def on_ground(self, has_ground: Mapping[str, np.ndarray]) -> "Objects":
        """Drop the objects that need ground and have none."""
        return self.only({k: each | (k in _NEEDS_NO_GROUND) for k, each in has_ground.items()})

    def variants(self, kind: str) -> np.ndarray:
        """Return the index of the model variant that each pose uses."""
        return self.poses[kind].variant.astype(int) % (
            len(self.models.get(kind, ())) or PROPS[kind]
        )

    def model(self, kind: str, variant: int) -> Model:
        if self.models.get(kind):
            return self.models[kind][variant]
        return [[ModelPart(render_mesh(prop_model(kind, variant)))]]

    def simple_collider(self, kind: str) -> RenderMesh | None:
        """Return the box collider of a built-in bridge or wall, or None for other models."""
        simple = {"bridge": _bridge_collider, "wall": _wall_collider}.get(kind)
        return simple() if simple and not self.models.get(kind) else None

    def footprints(self) -> np.ndarray:
        """Return each object's bounding circle, as rows of x, y and radius in metres."""
        rows = [np.empty((0, 3))]
        for kind, poses in self.poses.items():
            used, each = np.unique(self.variants(kind), return_inverse=True)
            reach = [np.hypot(*_vertices(self.model(kind, int(v))).T[:2]).max() for v in used]
            scale = np.maximum(poses.scale_x, poses.scale_y)
            rows.append(np.c_[poses.x, poses.y, np.take(reach, each) * scale])
        return np.vstack(rows)


def _bridge_collider() -> RenderMesh:
    """Return a bridge's collider: a box that overlaps the next, to close the gap at a bend.

    It has no rails, which would bar the way at a sharp bend, and where two bridges meet.
    """
    return render_mesh(join([box(SPAN_M / 2, 0.6 * SPAN_M, (-0.1, 0.08), GREY_WOOD)]))


def _wall_collider() -> RenderMesh:
    return render_mesh(join([box(0.25, 0.55 * SPAN_M, (-3.5, 3.5), GREY_WOOD)]))


def _vertices(model: Model) -> np.ndarray:
    return np.concatenate([piece.mesh.vertices for piece in model[0]])


def positions_of(poses: Any) -> np.ndarray:
    return np.c_[poses.x, poses.y, poses.z]


def is_obstacle(kind: str) -> bool:
    return kind not in _PASSABLE


def lod_distances_m(model: Model) -> list[int]:
    """Return the draw distance of each of a model's levels of detail, at scale 1."""
    size_m = max(float(np.ptp(_vertices(model), axis=0).max()), _SMALLEST_M)
    return [round(size_m * away) for away in _LOD_DISTANCE_FACTORS[-len(model) :]]


def objects_of(world: World) -> Objects:
    """Return a world's objects in the year that is shown."""
    return Objects(props_of(world)).in_year(shown_year(world))
