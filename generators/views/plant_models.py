"""Plant models: a species' models side by side in one mesh for Blender, or one for an export."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..algorithms.mesh.geometry import Geometry, face_edges
from ..assets.plants.models import DETAILS, SPECIES, VARIANTS, Look, model, own_look
from ..assets.plants.parts import opaque
from ..core.rounding import to_bits, to_step
from ..ecology.colour.palette import with_style_defaults
from ..pipeline.world import World

# The names of two attributes: each face's model, as variant * DETAILS + level of detail, and the
# origin of each vertex's model within the sheet.
PART, ORIGIN = "orogen_part", "orogen_origin"


def look_of(world: World) -> Look:
    """Return the style and colours of a world's plants and rocks."""
    ground, plants = (
        with_style_defaults(world.recipe.section(n), world.low_poly) for n in ("colour", "scatter")
    )
    colours = plants.needles, plants.leaves, ground.greenery, ground.rock
    return Look(world.low_poly, *colours, world.recipe["erosion.dip_degrees"])


def species_look(species: str, world: World) -> tuple[str, Look]:
    """Return the species of the catalogue whose models one of a world's has, and their look."""
    population = world.species[species]
    return population.like, own_look(population.like, look_of(world), population.colour)


def rounded_model(species: str, variant: int, detail: int, look: Look) -> Geometry:
    """Return a model, rounded far below what a render shows, which makes a .blend smaller."""
    exact = model(species, variant, detail, look)
    vertices = to_step(exact.vertices, abs(exact.vertices).max() / 2048)
    return replace(exact, vertices=vertices, colours=to_bits(exact.colours, 6))


@lru_cache(maxsize=2 * len(SPECIES))
def model_sheet(species: str, look: Look, finest: int = 0) -> Geometry:
    """Return one mesh with a species' variants along x, and their levels of detail along y.

    Level 0 is the finest. Any level finer than `finest` is replaced by that one.
    """
    places = [(variant, detail) for variant in range(VARIANTS) for detail in range(DETAILS)]
    models = [rounded_model(species, n, max(detail, finest), look) for n, detail in places]
    counts = [len(each.vertices) for each in models]
    vertices = np.concatenate([each.vertices for each in models])
    spacing = np.ceil(2.2 * abs(vertices[:, :2]).max())
    origins = np.pad(places, ((0, 0), (0, 1))).repeat(counts, axis=0) * spacing
    firsts = np.cumsum([0, *counts[:-1]])
    parts = np.arange(len(models), dtype=np.int32).repeat([len(each.faces) for each in models])
    faces = np.concatenate([each.faces + first for each, first in zip(models, firsts, strict=True)])
    return Geometry(
        (vertices + origins).astype(np.float32),
        faces,
        np.concatenate([each.colours for each in models]),
        flat=True,
        attributes={ORIGIN: origins},
        face_numbers={PART: parts},
        edges=face_edges(faces),
    )


def single_model(species: str, world: World) -> Geometry:
    """Return one opaque model that is light enough for a game to draw a forest of."""
    like, look = species_look(species, world)
    return opaque(model(like, 0, 0 if world.low_poly else 1, look))
