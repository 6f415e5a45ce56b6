"""What a step of the pipeline is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .grid import Grid
from .settings import Settings

# Arrays by name. A plain name is a field with one entry per sample. A name with a dot, such as
# `coarse.rain` or `scatter.bush`, belongs to a group and has a shape of its own.
Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Stage:
    """A pure function of its settings, the grid, its own seed and the arrays that it reads."""

    name: str
    settings: type[Settings] | None
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    run: Callable[[Any, Grid, int, Arrays], Arrays]
