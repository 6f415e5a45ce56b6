"""Every setting that decides a world."""

import re
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any

from ..core.entries import Entries
from ..core.errors import OrogenError, unknown_name_error
from ..core.settings import Selection, Settings, Spec, integer, setting
from ..ecology.materials.entries import MaterialList
from ..ecology.scatter.entries import SpeciesList
from ..terrain.layers.layer import Layer
from ..terrain.layers.stack import Stack
from .stages import STAGES


@dataclass(frozen=True)
class WorldSettings(Settings):
    seed: int = integer(1, 0, 2**31 - 1, "Seed", "Each seed gives another world of the same kind")
    resolution: int = integer(
        1025,
        9,
        1_000_001,
        "Resolution",
        "Samples along the longer side, such as 513 or 1025. More add detail, and take longer",
    )
    heightmap: str = setting(
        "file",
        "",
        "Heightmap",
        "Real elevation, a folder or archive of its tiles, or an image, instead of noise",
    )


# The order of sections in the panels, the reference and a recipe's file. Unlisted ones follow.
_SECTION_ORDER = (
    *("shape", "climate", "regions", "erosion", "canyons", "volcanoes", "coast", "dunes", "ice"),
    *("water", "falls", "mesh", "biomes", "cells", "history", "paths", "walking", "sites", "caves"),
    *("factions", "resources", "snow", "colour", "scatter"),
)


# The lists whose entries are `Rules`, and all lists.
RULE_LISTS: dict[str, type[Entries[Any]]] = {"species": SpeciesList, "materials": MaterialList}
LISTS: dict[str, type[Entries[Any]]] = {"layers": Stack, **RULE_LISTS}


def _sections() -> dict[str, type[Settings]]:
    """Return every section that a stage selects from, but for the lists."""
    found: dict[str, type[Settings]] = {}
    for section, _ in (each for stage in STAGES for each in stage.selections):
        name = section.section
        if not re.fullmatch("[a-z][a-z0-9_]*", name) or name in WorldSettings.specs():
            raise ValueError(f'{section.__name__} needs a name of its own: `section = "frost"`.')
        if found.setdefault(name, section) is not section:
            raise ValueError(f"Two classes of settings have the section {name}.")
    return {name: found[name] for name in (*_SECTION_ORDER, *found) if name not in LISTS}


SECTIONS = _sections()
ALL_SECTIONS: dict[str, type[Settings]] = {"": WorldSettings, **SECTIONS}
SPECS: dict[str, Spec] = {
    section.key(name): spec
    for section in ALL_SECTIONS.values()
    for name, spec in section.specs().items()
}
FILE_KEYS = tuple(key for key, spec in SPECS.items() if spec.kind == "file")
MASK_KEYS = tuple(key for key in FILE_KEYS if key != "heightmap")
PAINT_KEYS = tuple(key for key, spec in SPECS.items() if spec.kind == "raster")


def _find_key(name: object) -> str:
    key = str(name).strip().lower()
    if key in SPECS:
        return key
    if key in SECTIONS:
        example = SECTIONS[key].key(next(iter(SECTIONS[key].specs())))
        raise OrogenError(f"{key} is a group of settings, such as {example}, not a value.")
    same_field = [known for known in SPECS if known.partition(".")[2] == key.rpartition(".")[2]]
    raise unknown_name_error("setting", name, same_field or (*SPECS, *LISTS))


class Recipe(Mapping[str, Any]):
    """A read-only mapping of every setting, such as `seed` or `shape.octaves`, to its value."""

    def __init__(self) -> None:
        classes = {**ALL_SECTIONS, **LISTS}
        self._sections: dict[str, Any] = {name: each() for name, each in classes.items()}

    def __getitem__(self, key: str) -> Any:
        if key in LISTS:
            return tuple(each.as_data() for each in self._sections[key].entries)
        if key not in SPECS:
            raise KeyError(f"There is no setting {key}.")
        section, _, name = key.rpartition(".")
        return getattr(self._sections[section], name)

    def __iter__(self) -> Iterator[str]:
        return iter((*SPECS, *LISTS))

    def __len__(self) -> int:
        return len(SPECS) + len(LISTS)

    def __eq__(self, other: object) -> bool:
        # The same as comparing every key, and far quicker.
        if isinstance(other, Recipe):
            return self._sections == other._sections
        return super().__eq__(other)

    def __repr__(self) -> str:
        return f"Recipe().changed({self.differences(Recipe())})"

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """Return a copy with other values, which may be given as text."""
        result = copy(self)
        result._sections = dict(self._sections)
        for key, value in changes.items():
            section, dot, path = str(key).strip().lower().partition(".")
            if section in LISTS:
                old = result._sections[section]
                result._sections[section] = old.changed(path, value) if dot else old.read(value)
            else:
                section, _, name = _find_key(key).rpartition(".")
                result._sections[section] = result._sections[section].with_value(name, value)
        return result

    def with_layers(self, layers: Iterable[Layer]) -> "Recipe":
        result = copy(self)
        result._sections = {**self._sections, "layers": Stack(tuple(layers))}
        return result

    def differences(self, other: "Recipe") -> dict[str, Any]:
        """Return the values of this recipe that `other` does not share."""
        return {key: value for key, value in self.items() if other[key] != value}

    def files(self) -> dict[str, str]:
        """Return the paths that the recipe names, by the keys that `changed` takes."""
        named = {key: self[key] for key in FILE_KEYS if self[key]}
        return named | dict(pair for name in LISTS for pair in self._sections[name].files())

    def section(self, name: str) -> Any:
        """Return one section's `Settings` object, which for a list is its `Entries`."""
        return self._sections[name]

    def selected(self, selection: Selection) -> Any:
        """Return what a stage is given for one of its `settings`."""
        return selection.pick(self._sections[selection.section.section])
