"""The recipe's list of species: those that the artist adds, and changes to Orogen's own."""

from dataclasses import dataclass

from ...core.entries import Entries
from ...core.settings import choice, number
from ...schema.species import SOWN
from ..rules import Rules


@dataclass(frozen=True)
class SpeciesEntry(Rules):
    like: str = choice(tuple(SOWN), "Like", "The species whose model and spacing it takes")
    per_ha: float = number(100, 0, 60_000, "Density", "How many, where it thrives", unit="per ha")


@dataclass(frozen=True)
class SpeciesList(Entries[SpeciesEntry]):
    section, noun, entry_class, most = "species", "species", SpeciesEntry, 100
    example = '{"name": "fern", "like": "bush", "per_ha": 300}'
