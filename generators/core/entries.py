"""A list in a recipe, such as its layers or its species, and how it is read from plain data."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeVar

from .errors import OrogenError, unknown_name_error
from .settings import PATH_KINDS, Kind, Settings, Spec


class Entry(Settings):
    """One entry of a list. A subclass declares these two among its settings."""

    name: str
    mute: bool

    def as_data(self) -> dict[str, Any]:
        """Return the entry as the mapping that a recipe stores."""
        return {name: getattr(self, name) for name in self.specs()}


class EntryError(OrogenError):
    """A mistake in the entry at `index`, and in its `field` if that is known."""

    def __init__(self, noun: str, index: int, field: str, cause: object) -> None:
        super().__init__(f"{noun.title()} {index + 1}: {cause}")
        self.index, self.field = index, field


E = TypeVar("E", bound=Entry)


@dataclass(frozen=True)
class Entries(Settings, Generic[E]):
    """A section that is a list. A subclass may check the whole of it in `__post_init__`."""

    # What messages call one entry, and one in JSON for them to show.
    noun: ClassVar[str]
    example: ClassVar[str]
    entry_class: ClassVar[type[Any]]
    # The key that adds an entry, when it is set for the next free number.
    first_key: ClassVar[str] = "name"
    most: ClassVar[int] = 1000

    entries: tuple[E, ...] = ()

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {}

    @classmethod
    def _class_of(cls, given: dict[str, Any]) -> tuple[type[E], str]:
        """Return an entry's class and its name. Any key that chose it is taken out of `given`."""
        return cls.entry_class, cls.noun

    @classmethod
    def _read_entry(cls, index: int, data: Any) -> E:
        field = cls.first_key
        try:
            if not isinstance(data, Mapping):
                raise OrogenError(f"A {cls.noun} is an object, such as {cls.example}.")
            given = {str(name).strip().lower(): value for name, value in data.items()}
            made, word = cls._class_of(given)
            specs = made.specs()
            for field, value in given.items():
                if field not in specs:
                    raise unknown_name_error(f"{word} setting", field, specs)
                given[field] = specs[field].clean(field, value)
            field = cls.first_key
            return made(**given)
        except OrogenError as error:
            raise EntryError(cls.noun, index, field, error) from None

    @classmethod
    def read(cls, data: Any) -> Self:
        """Return the section for a list of mappings, or for its JSON."""
        try:
            data = json.loads(data) if isinstance(data, str) else data
        except (ValueError, RecursionError):
            data = None
        if not isinstance(data, list | tuple):
            raise OrogenError(f"{cls.section} must be a list in JSON, such as [{cls.example}].")
        if len(data) > cls.most:
            raise OrogenError(
                f"There are {len(data)} {cls.section}, and at most {cls.most} may be."
            )
        return cls(tuple(cls._read_entry(*each) for each in enumerate(data)))

    def _changed_data(self, entry: E, field: str, value: Any) -> dict[str, Any]:
        return {**entry.as_data(), field: value}

    def changed(self, path: str, value: Any) -> Self:
        """Change one setting, such as `2.weight`, of the entry with that number or name."""
        which, _, field = path.rpartition(".")
        count, names = len(self.entries), [each.name.lower() for each in self.entries]
        places = {str(number + 1): number for number in range(count + (field == self.first_key))}
        index = places.get(which, names.index(which) if which and which in names else None)
        if index is None:
            raise OrogenError(
                f"{self.section}.{path} names no {self.noun}, of {count}. Use"
                f" {self.section}.NUMBER.SETTING, counted from 1, and"
                f" {self.section}.{count + 1}.{self.first_key} to add one."
            )
        is_new = index == count
        data = {field: value} if is_new else self._changed_data(self.entries[index], field, value)
        entry = self._read_entry(index, data)
        return type(self)((*self.entries[:index], entry, *self.entries[index + 1 :]))

    def needed(self, *kinds: Kind) -> Iterator[tuple[int, E, str]]:
        """Yield the index, entry and name of each setting of these kinds that is in effect."""
        for index, entry in enumerate(self.entries):
            for name, spec in entry.specs().items():
                if spec.kind in kinds and spec.matters(partial(getattr, entry)):
                    yield index, entry, name

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield the key and the path of each file or folder that is named."""
        for index, entry, name in self.needed(*PATH_KINDS):
            if path := getattr(entry, name):
                yield f"{self.section}.{index + 1}.{name}", path
