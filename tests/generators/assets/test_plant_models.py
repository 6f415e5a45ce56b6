from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from orogen.generators.assets.plants.models import DETAILS, SPECIES, VARIANTS, Look, model, own_look

NATURAL = Look(False, "#2c4526", "#4a652a", "#5f6c3c", "#6b6760")
LOW_POLY = Look(True, "#2f5f42", "#568a38", "#6f9448", "#7c7875")
TREE, HERB, SOLID = (14000, 1800, 300), (600, 150, 40), (1500, 300, 60)
# The least and greatest height, the depth of the foot, the faces allowed, and the colour it takes.
EXPECTED = {
    "conifer": (17, 23.5, 0.9, TREE, "needles"),
    "pine": (17, 23.5, 0.9, TREE, "needles"),
    "broadleaf": (13, 19.5, 0.9, TREE, "leaves"),
    "birch": (12, 15.5, 0.9, TREE, "leaves"),
    "palm": (9, 14.5, 0.9, TREE, "leaves"),
    "cactus": (1.5, 7, 0.15, SOLID, "leaves"),
    "dead_tree": (6, 10.5, 0.9, TREE, None),
    "bush": (1.2, 2.4, 0.15, (3000, 500, 100), "leaves"),
    "grass": (0.2, 0.6, 0.15, HERB, "grass"),
    "flowers": (0.3, 0.65, 0.15, HERB, "grass"),
    "reeds": (1.5, 2.3, 0.15, HERB, "grass"),
    "rock": (0.6, 1.6, 0.5, SOLID, "rock"),
    "boulder": (0.6, 1.6, 0.5, SOLID, "rock"),
}

each_species = pytest.mark.parametrize("species", SPECIES)
each_style = pytest.mark.parametrize("look", [NATURAL, LOW_POLY], ids=["natural", "low-poly"])


def every_model(species, look):
    return [model(species, *which, look) for which in product(range(VARIANTS), range(DETAILS))]


def areas(mesh):
    a, b, c = mesh.vertices[mesh.faces.T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def extent(mesh):
    """Return the height and the radius."""
    return np.array([mesh.vertices[:, 2].max(), np.hypot(*mesh.vertices[:, :2].T).max()])


@each_species
@each_style
def test_models_are_sound_triangle_meshes(species, look):
    for mesh in every_model(species, look):
        assert mesh.flat and mesh.faces.shape[1] == 3
        assert (mesh.vertices.dtype, mesh.faces.dtype) == (np.float32, np.int32)
        assert np.isfinite(mesh.vertices).all()
        assert np.array_equal(np.unique(mesh.faces), np.arange(len(mesh.vertices)))
        assert areas(mesh).min() > 1e-6
        assert mesh.colours.shape == (len(mesh.faces), 4)
        assert ((mesh.colours >= 0) & (mesh.colours <= 1)).all()


@each_species
@each_style
def test_models_are_life_size_and_rooted(species, look):
    least, greatest, depth, *_ = EXPECTED[species]
    for variant in range(VARIANTS):
        assert least <= extent(model(species, variant, 0, look))[0] <= greatest
    for mesh in every_model(species, look):
        assert mesh.vertices[:, 2].min() <= -depth


@each_species
@each_style
def test_coarser_levels_have_fewer_faces_but_look_alike(species, look):
    budget = (300, 120, 40) if look.low_poly else EXPECTED[species][3]
    for variant in range(VARIANTS):
        levels = [model(species, variant, detail, look) for detail in range(DETAILS)]
        counts = np.array([len(mesh.faces) for mesh in levels])
        assert (np.diff(counts) < 0).all() and (counts <= budget).all()
        means = [np.average(mesh.colours[:, :3], axis=0, weights=areas(mesh)) for mesh in levels]
        for mesh, mean in zip(levels, means, strict=True):
            assert np.allclose(extent(mesh), extent(levels[0]), rtol=(0.2, 0.3))
            assert np.allclose(mean, means[0], rtol=0.25, atol=0.02)


@each_species
@each_style
def test_variants_differ_in_form(species, look):
    sizes = [np.ptp(model(species, v, 0, look).vertices, axis=0) for v in range(VARIANTS)]
    assert not any(np.allclose(a, b, rtol=0.03) for a, b in combinations(sizes, 2))


@each_species
@each_style
def test_alpha_marks_green_foliage(species, look):
    for mesh in every_model(species, look):
        red, green, blue, alpha = mesh.colours.T
        assert np.isin(alpha, (0, 1)).all()
        assert alpha.any() == (species not in ("cactus", "dead_tree", "rock", "boulder"))
        assert (green > np.maximum(red, blue))[alpha == 1].all()


@pytest.mark.parametrize("species", [name for name in SPECIES if EXPECTED[name][4]])
@each_style
def test_the_look_changes_colours_and_nothing_else(species, look):
    usual = model(species, 0, 2, look)
    red = model(species, 0, 2, replace(look, **{EXPECTED[species][4]: "#d02020"}))
    assert np.array_equal(usual.vertices, red.vertices)
    assert (red.colours[:, 0] > 1.3 * usual.colours[:, 0]).mean() > 0.25


@each_style
def test_stones_are_welded_shut_and_face_outwards(look):
    for mesh in every_model("rock", look):
        following = np.roll(mesh.faces, 1, axis=1)
        edges = set(zip(mesh.faces.ravel(), following.ravel(), strict=True))
        assert edges == {(b, a) for a, b in edges}
        assert np.linalg.det(mesh.vertices[mesh.faces]).sum() > 0


@each_species
def test_a_model_is_the_same_every_time(species):
    first, again = model(species, 1, 0, NATURAL), model.__wrapped__(species, 1, 0, NATURAL)
    assert np.array_equal(first.vertices, again.vertices)
    assert np.array_equal(first.colours, again.colours)


@pytest.mark.parametrize("look", [NATURAL, LOW_POLY])
@pytest.mark.parametrize("species", SPECIES)
def test_a_species_own_look_has_all_that_it_needs(species, look):
    assert model(species, 1, 2, own_look(species, look)).matches(model(species, 1, 2, look))
