"""The recipe's list of species: those that the artist adds, and changes to Orogen's own."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ...core.entries import Entries, EntryError
from ...core.settings import choice, number, setting
from ...schema.species import BOULDER, CATALOGUE, SPECIES, Species, label
from ..rules import Rules
from .settings import ScatterSettings

_AUTO = "auto"
# Blender cuts names at 63 bytes, and puts words of its own around a slug.
_LONGEST_SLUG = 32
# Windows' devices, `abundance.table`, and the other parts of an export's model.
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d|table|terrain|sea|fresh_water|caves")
# A setting that a recipe turns on by giving it, and its switch.
_SWITCHES = {"per_ha": "own_density", "colour": "own_colour"}


@lru_cache(maxsize=256)
def slug_of(name: str) -> str:
    """Return the form of a species' name that any file system, and Blender, can take.

    It has only a to z, digits and underscores: "Silver Birch" gives `silver_birch`. Where that
    would lose letters, as of another script or of a long name, a hash stands for them.
    """
    plain = unicodedata.normalize("NFKD", name).casefold()
    words = re.findall(r"[^\W_]+", "".join(e for e in plain if not unicodedata.combining(e)))
    whole, slug = "_".join(words), "_".join(re.findall("[a-z0-9]+", " ".join(words)))
    if slug != whole or len(slug) > _LONGEST_SLUG or not slug:
        digest = hashlib.sha256((whole or plain.strip()).encode()).hexdigest()[:6]
        return f"{slug[: _LONGEST_SLUG - 7].strip('_') or 'species'}_{digest}"
    return f"{slug}_species" if _RESERVED.fullmatch(slug) else slug


@dataclass(frozen=True)
class SpeciesEntry(Rules):
    name: str = setting(
        "text", "", "Name", "With the name of one of Orogen's species, it changes that one"
    )
    like: str = choice(
        (_AUTO, *(each for each in CATALOGUE if each != BOULDER)),
        "Model",
        "The species whose model and spacing it takes. Auto goes by its name, or takes the bush",
    )
    own_density: bool = setting(
        "switch",
        True,
        "Own Density",
        "Grow wherever the rules hold. If off, they only narrow its natural habitat",
    )
    per_ha: float = number(
        150,
        0,
        60_000,
        "Density",
        "How many stand on a hectare where the rules hold",
        unit="per ha",
        only_if=(("own_density", True),),
    )
    size: float = number(1, 0.05, 100, "Size", "A factor on the size of its model")
    own_colour: bool = setting("switch", False, "Own Colour", "Give Orogen's model another colour")
    colour: str = setting(
        "colour",
        "#4a652a",
        "Colour",
        "The colour of its foliage, or of its stone",
        only_if=(("own_colour", True),),
    )

    @property
    def slug(self) -> str:
        """Return its name in arrays and files."""
        return slug_of(self.name)

    @property
    def model(self) -> str:
        """Return the species of `CATALOGUE` that it is like."""
        if self.like != _AUTO or self.slug in CATALOGUE:
            return self.slug if self.like == _AUTO else self.like
        named = (e for e in CATALOGUE if re.search(rf"(^|_){e}(e?s)?($|_)", self.slug))
        return found if (found := next(named, "bush")) != BOULDER else "rock"

    @property
    def is_sown(self) -> bool:
        """Tell whether it has plants of its own, and does not just thin one of Orogen's species."""
        return self.own_density or self.slug not in SPECIES


@dataclass(frozen=True)
class SpeciesList(Entries[SpeciesEntry]):
    section, noun, entry_class, most = "species", "species", SpeciesEntry, 100
    example = '{"name": "fern", "like": "bush", "per_ha": 300}'

    def __post_init__(self) -> None:
        numbers: dict[str, int] = {}
        for index, entry in ((n, each) for n, each in enumerate(self.entries) if not each.mute):
            if not entry.name.strip():
                raise EntryError(self.noun, index, "name", "It needs a name, such as fern.")
            if (first := numbers.setdefault(entry.slug, index)) != index:
                cause = (
                    f'"{entry.name}" and "{self.entries[first].name}" (species {first + 1}) would'
                    f" both be stored as {entry.slug}. Rename or mute one."
                )
                raise EntryError(self.noun, index, "name", cause)

    @classmethod
    def _class_of(cls, given: dict[str, Any]) -> tuple[type[SpeciesEntry], str]:
        for name, switch in _SWITCHES.items():
            given.setdefault(switch, name in given)
        return super()._class_of(given)

    def _changed_data(self, entry: SpeciesEntry, field: str, value: Any) -> dict[str, Any]:
        switched = {_SWITCHES[field]: True} if field in _SWITCHES else {}
        return super()._changed_data(entry, field, value) | switched

    @property
    def acting(self) -> dict[str, SpeciesEntry]:
        """Return the entries that are not muted, by their slugs and in the order of those."""
        found = {each.slug: each for each in self.entries if not each.mute}
        return dict(sorted(found.items()))


class Population(NamedTuple):
    """A species as one world has it: one of Orogen's, perhaps changed, or one that was added."""

    title: str
    # The species of `CATALOGUE` whose models and record it has.
    like: str
    # A factor on the models' size, the steepest ground that it stands on, and a colour or "".
    size: float
    steepest_degrees: float
    colour: str = ""

    @property
    def traits(self) -> Species:
        return CATALOGUE[self.like]


def population_of(entry: SpeciesEntry, settings: ScatterSettings) -> Population:
    (gentlest, steepest), usual = entry.slope_degrees, settings.slope_degrees
    # With its own density, it goes onto steeper land than others if its rule plainly says so.
    if not (entry.own_density and (steepest < 90 or gentlest >= usual)):
        steepest = min(steepest, usual)
    colour = entry.colour if entry.own_colour else ""
    return Population(entry.name.strip(), entry.model, settings.size * entry.size, steepest, colour)


def populations(listed: SpeciesList, settings: ScatterSettings) -> dict[str, Population]:
    """Return Orogen's species and then the added ones, by their slugs."""
    usual = {e: Population(label(e), e, settings.size, settings.slope_degrees) for e in SPECIES}
    return usual | {slug: population_of(each, settings) for slug, each in listed.acting.items()}
