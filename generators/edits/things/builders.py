"""The builder of each kind of placed thing."""

from collections.abc import Callable
from typing import Any

from ..worksite import Worksite
from .lake import build_lake
from .pad import build_pad
from .road import build_road
from .village import build_village
from .waterfall import build_waterfall

# Each takes the layer, and lays it on the worksite or raises `CannotPlace`.
BUILDERS: dict[str, Callable[[Any, Worksite], None]] = {
    "lake": build_lake,
    "pad": build_pad,
    "road": build_road,
    "village": build_village,
    "waterfall": build_waterfall,
}
