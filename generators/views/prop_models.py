"""The models of one kind of prop, side by side in one mesh for Blender."""

from dataclasses import replace
from functools import cache

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..assets.plants.models import DETAILS
from ..assets.plants.parts import Part, join
from ..assets.plants.vectors import xyz
from ..assets.props.models import prop_model
from .plant_models import ORIGIN, PART
from .props import PROPS


@cache
def prop_sheet(kind: str) -> Geometry:
    """Return one mesh with a prop's variants along x.

    A face's `PART` is (variant + 1) * DETAILS, like that of a plant's finest model. It skips 0,
    which is what an object without that attribute reads as.
    """
    models = [prop_model(kind, variant) for variant in range(PROPS[kind])]
    variants = np.arange(len(models), dtype=np.int32)
    origins = xyz(variants * np.ceil(2.2 * max(abs(e.vertices[:, 0]).max() for e in models)), 0, 0)
    parts = [
        Part(each.vertices + origin, each.faces, each.colours[:, :3])
        for each, origin in zip(models, origins, strict=True)
    ]
    return replace(
        join(parts),
        colours=np.concatenate([each.colours for each in models]),
        attributes={ORIGIN: origins.repeat([len(each.vertices) for each in models], axis=0)},
        face_numbers={PART: (DETAILS * (variants + 1)).repeat([len(e.faces) for e in models])},
    )
