"""The sidebar's lists of species and materials.

An "item" is one entry of a list, as a property group. "Data" is the same as a recipe holds it.
"""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...generators.core.errors import OrogenError
from ...generators.pipeline.recipe import RULE_LISTS
from ..data.values import programmatic_change, read_value, write_value
from .layers import Data, digest


@dataclass(frozen=True)
class EntryList:
    """One of the lists under `owner.orogen`."""

    sidebar: Any
    section: str

    @property
    def items(self) -> Any:
        return getattr(self.sidebar, self.section)

    @property
    def active_index(self) -> int:
        return getattr(self.sidebar, f"active_{self.section}")

    @property
    def active(self) -> Any:
        """Return the chosen item, or None."""
        return self.items[self.active_index] if self.active_index < len(self.items) else None

    @property
    def is_stored(self) -> bool:
        """Tell an empty list from one that is yet to be filled from the terrain's recipe."""
        return bool(self.items) or self.sidebar.is_property_set(f"active_{self.section}")

    def activate(self, index: int) -> None:
        with programmatic_change():
            setattr(self.sidebar, f"active_{self.section}", max(min(index, len(self.items) - 1), 0))

    def _read(self, item: Any) -> dict[str, Any]:
        specs = RULE_LISTS[self.section].entry_class.specs()
        return {name: read_value(item, name, spec, None) for name, spec in specs.items()}

    def read(self) -> list[dict[str, Any]]:
        return list(map(self._read, self.items))

    def _canonical(self, data: Data) -> Data:
        return RULE_LISTS[self.section].read([data]).entries[0].as_data()

    def _identity(self, item: Any) -> str:
        with suppress(OrogenError):
            return digest(self._canonical(self._read(item)))
        return "invalid"

    def add(self, data: Data) -> Any:
        """Append an entry, make it the active one, and return its item."""
        data, item = self._canonical(data), self.items.add()
        for name, spec in RULE_LISTS[self.section].entry_class.specs().items():
            write_value(item, name, spec, data[name])
        item.token = uuid.uuid4().hex
        self.activate(len(self.items) - 1)
        return item

    def remove(self, index: int) -> None:
        self.items.remove(index)
        self.activate(self.active_index)

    def replace(self, entries: Sequence[Data]) -> None:
        """Replace all entries. An item that stays the same is kept, with its relative paths."""
        active, present = self.active_index, list(map(self._identity, self.items))
        for place, data in enumerate(entries):
            if (identity := digest(self._canonical(data))) not in present[place:]:
                self.add(data)
                present.append(identity)
            self.items.move(found := present.index(identity, place), place)
            present.insert(place, present.pop(found))
        while len(self.items) > len(entries):
            self.items.remove(len(entries))
        self.activate(active)

    def with_preset(self, preset: Sequence[Data]) -> list[Data]:
        """Return a preset's entries, and then those that the user has added or changed."""
        own = [self._read(item) for item in self.items if item.origin != self._identity(item)]
        names = {each["name"].casefold() for each in own}
        return [*(each for each in preset if each["name"].casefold() not in names), *own]

    def apply_preset(self, preset: Sequence[Data]) -> None:
        """Change the list to what `with_preset` returns."""
        for index in reversed(range(len(self.items))):
            if self.items[index].origin == self._identity(self.items[index]):
                self.remove(index)
        names = {item.name.casefold() for item in self.items}
        for place, data in enumerate(e for e in preset if e["name"].casefold() not in names):
            item = self.add(data)
            item.origin = self._identity(item)
            self.items.move(len(self.items) - 1, place)
        self.activate(self.active_index)


def entry_lists(sidebar: Any) -> list[EntryList]:
    return [EntryList(sidebar, section) for section in RULE_LISTS]
