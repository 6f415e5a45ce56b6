"""The roles of the objects that hold each species' points."""

from collections.abc import Iterator

import bpy

from ...generators.schema.species import SPECIES
from .parts import ROLE, find_part, role_of

# It keeps a species that the user calls "sea" or "wall" apart from those parts.
_ADDED = "species:"
_USUAL = {role_of(each): each for each in SPECIES}


def species_role(species: str) -> str:
    return role_of(species) if species in SPECIES else _ADDED + species


def species_of(role: object) -> str:
    """Return the species whose points have this role, or "" if it is another part's."""
    species = (text := str(role)).removeprefix(_ADDED)
    return species if species != text and " " not in species else _USUAL.get(text, "")


def stands(
    scene: bpy.types.Scene, terrain: bpy.types.Object
) -> Iterator[tuple[str, bpy.types.Object]]:
    """Yield the name and the points object of each species that the terrain has."""
    added = {species_of(each.get(ROLE)) for each in terrain.children} - {"", *SPECIES}
    for species in (*SPECIES, *sorted(added)):
        if points := find_part(scene, terrain, species_role(species)):
            yield species, points
