"""The builder of each kind of placed thing."""

from collections.abc import Callable
from typing import Any

from ..worksite import Worksite
from .pad import build_pad

# Each takes the layer, and lays it on the worksite or raises `CannotPlace`.
BUILDERS: dict[str, Callable[[Any, Worksite], None]] = {
    "pad": build_pad,
}
