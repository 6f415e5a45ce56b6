"""The registry of fields: every array that a stage can read or write, by name."""

from collections.abc import Sequence

import numpy as np

from ..core.errors import unknown_name_error
from ..core.fields import Field
from ..core.stage import Stage
from ..terrain.layers.stage import LATE_LAYERS
from .recipe import MASK_KEYS
from .stages import STAGES

_IMAGE = (None, None)
# What the runner starts with. Each is absent unless the recipe names its file.
FILE_FIELDS = (
    Field("file.height", "The heightmap, with NaN in its voids", "m", shape=("file y", "file x")),
    Field("file.origin", "The heightmap's `Origin`", dtype=np.uint8, shape=()),
    Field("file.landlocked", "Whether it is known to have no sea bed", dtype=np.bool_, shape=()),
    Field("file.layers.", "The layers' images and masks, by their paths", shape=_IMAGE),
    *(Field(f"file.{key}", f"The image that `{key}` names", shape=_IMAGE) for key in MASK_KEYS),
)
# What local edits add to a base. See generators/edits.
EDIT_FIELDS = (
    Field("base.earthworks", "How far placed roads have raised the base's samples", "m"),
    Field("base.convexity", "`work.convexity`, if the base has local edits"),
    Field(
        "base.measures",
        "If the base has local edits: its relief without them, and 1 if it has soil",
        dtype=np.float64,
        shape=(2,),
    ),
)


def _no_writer(stage: Stage, name: str, stages: Sequence[Stage]) -> ValueError:
    creators = {field.name: each.id for each in stages for field in each.creates}
    if name in creators:
        hint = f"In stages.py, move it below the stage {creators[name]}."
    else:
        hint = str(unknown_name_error("array", name, creators))
    return ValueError(f"The stage {stage.id} needs {name}, which no earlier one creates. {hint}")


def collect_fields(stages: Sequence[Stage]) -> dict[str, Field]:
    """Return the fields in the order of their creation. Refuse a stage that is out of place."""
    fields = {field.name: field for field in FILE_FIELDS}
    ids: set[str] = set()
    for stage in stages:
        if stage.id in ids:
            raise ValueError(f"Two stages have the id {stage.id}.")
        if "height" in stage.updates and LATE_LAYERS.id in ids and not stage.reshapes_finished_land:
            raise ValueError(
                f"The stage {stage.id} changes the height too late: what was derived from it would"
                " be out of step. In stages.py, move it above LATE_LAYERS."
            )
        ids.add(stage.id)
        for name in (*stage.reads, *stage.updates):
            if name not in fields:
                raise _no_writer(stage, name, stages)
        for field in stage.creates:
            if field.name in fields:
                raise ValueError(
                    f"The stage {stage.id} creates {field.name}, which exists already. Rename the"
                    " field, or list its name under `updates`."
                )
            fields[field.name] = field
    return fields


FIELDS = collect_fields(STAGES) | {field.name: field for field in EDIT_FIELDS}
# The maps that users see, such as `height`.
MAP_FIELDS = {name: field for name, field in FIELDS.items() if not field.group}


def field_of(name: str) -> Field:
    """Return a map's field. A world folder from a later release may hold one that is unknown."""
    return FIELDS.get(name) or Field(name, "", image="none")
