"""What a step of the pipeline is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from .grid import Grid
from .settings import Settings

# Arrays by name. A plain name is a field with one entry per sample. A name with a dot, such as
# `coarse.rain` or `scatter.bush`, belongs to a group and has a shape of its own.
Arrays = Mapping[str, np.ndarray]
# What a stage that is switched off writes. A world leaves such an array out.
NOTHING = np.empty((0, 0), np.float32)


def is_low_poly(arrays: Arrays) -> bool:
    return bool(len(arrays["mesh.vertices"]))


@dataclass(frozen=True)
class Stage:
    """A pure function of its settings, the grid, its own seed and the arrays that it reads."""

    name: str
    settings: type[Settings] | None
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    run: Callable[[Any, Grid, int, Arrays], Arrays]
    # The part of its settings that its result depends on.
    depends_on: Callable[[Any], object] = lambda settings: settings

    def inputs(self, arrays: Arrays) -> dict[str, np.ndarray]:
        """Return the arrays that it reads. A name that ends in a dot stands for a whole group."""
        groups = tuple(name for name in self.reads if name.endswith("."))
        names = [name for name in self.reads if name not in groups]
        return {n: arrays[n] for n in (*names, *(n for n in arrays if n.startswith(groups)))}


def apart_from(*names: str) -> Callable[[Settings], object]:
    """Return the `depends_on` of a stage that has no use for these of its settings."""
    unused = frozenset(names)
    return lambda given: [getattr(given, name) for name in given.specs() if name not in unused]


def sharing(settings: type[Settings], name: str) -> Stage:
    """Return a stage that lets others read one setting, as the array `work.SECTION.NAME`."""
    key = f"work.{settings.key(name)}"

    def run(given: Settings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
        return {key: np.array(getattr(given, name), np.float32)}

    return Stage(settings.section, settings, (), (key,), run, attrgetter(name))
