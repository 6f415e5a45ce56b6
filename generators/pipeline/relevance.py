"""Tells which settings have an effect at present, so that the sidebar can hide the others."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from ..core.settings import Settings
from ..core.stage import Stage
from .recipe import LISTS, SPECS
from .stages import STAGES

# What placed things take from the sections of a playable world, even in one that is not.
_BY_KIND = {"village": frozenset({"sites.size", "paths.max_grade"})}


class _Reader(Mapping[str, Any]):
    """A recipe that fetches each value when it is first asked for, and so knows which were."""

    def __init__(self, value_of: Callable[[str], Any]) -> None:
        self._value_of, self.read = value_of, dict[str, Any]()

    def __getitem__(self, key: str) -> Any:
        if key not in self.read:
            self.read[key] = self._value_of(key)
        return self.read[key]

    def __iter__(self) -> Iterator[str]:
        return iter((*SPECS, *LISTS))

    def __len__(self) -> int:
        return len(SPECS) + len(LISTS)


def _keys_given_to(stage: Stage) -> frozenset[str]:
    keys = set[str]()
    for section, pick in stage.selections:
        if isinstance(picked := pick(section()), Settings):
            keys.update(map(section.key, vars(picked).keys() & section.specs().keys()))
    return frozenset(keys)


@cache
def _given() -> tuple[list[frozenset[str]], frozenset[str]]:
    """Return the keys that each stage is given, and those that are read outside the stages."""
    by_stage = list(map(_keys_given_to, STAGES))
    # The shape's settings also plan the grid, and say how a heightmap is read.
    planning = (key for key in SPECS if key.startswith("shape."))
    return by_stage, frozenset(SPECS).difference(*by_stage).union(planning)


def settings_in_effect(value_of: Callable[[str], Any]) -> set[str]:
    """Return the keys that a running stage reads, or that would switch one on."""
    recipe, (by_stage, always) = _Reader(value_of), _given()
    running = [keys for stage, keys in zip(STAGES, by_stage, strict=True) if stage.switch(recipe)]
    running += [_BY_KIND.get(each["kind"], frozenset()) for each in recipe["layers"]]
    found = always.union(*running, recipe.read.keys() & SPECS.keys())
    return {key for key in found if SPECS[key].matters(recipe.__getitem__)}
