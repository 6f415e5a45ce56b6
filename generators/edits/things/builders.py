"""The builder of each kind of placed thing."""

from collections.abc import Callable
from typing import Any

from ..worksite import Worksite

# Each takes the layer, and lays it on the worksite or raises `CannotPlace`.
BUILDERS: dict[str, Callable[[Any, Worksite], None]] = {}
