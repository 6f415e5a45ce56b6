import numpy as np
import pytest

from orogen.generators.assets.plants.look import rgb
from orogen.generators.assets.props.models import prop_model
from orogen.generators.schema.play_kinds import BANNERS, Site
from orogen.generators.schema.site_sizes import RADII_M, SPAN_M
from orogen.generators.views.props import PROPS


def models(kind):
    return [prop_model(kind, variant) for variant in range(PROPS[kind])]


def normals(model):
    a, b, c = model.vertices[model.faces.T].astype(float)
    return np.cross(b - a, c - a)


def first_hit(model, origin, direction):
    """Return the face that a ray meets first and how far away, or None."""
    a, b, c = model.vertices[model.faces.T].astype(float)
    facing = normals(model) @ direction
    faces = np.flatnonzero(abs(facing) > 1e-9)
    sides = np.stack([a - b, a - c, np.broadcast_to(direction, a.shape)], axis=-1)[faces]
    u, v, far = np.linalg.solve(sides, (a - origin)[faces, :, None])[..., 0].T
    met = (u >= 0) & (v >= 0) & (u + v <= 1) & (far > 0)
    return (faces[met][far[met].argmin()], far[met].min()) if met.any() else None


@pytest.mark.parametrize("kind", PROPS)
def test_every_variant_is_a_sound_and_distinct_mesh(kind):
    for model in (found := models(kind)):
        assert model.flat and 200 < len(model.faces) < 3200
        assert model.colours.shape == (len(model.faces), 4) and (model.colours[:, 3] == 1).all()
        assert np.isfinite(model.vertices).all() and np.isfinite(model.colours).all()
        assert np.linalg.norm(normals(model), axis=1).min() > 0
    assert len({each.colours.tobytes() for each in found}) == len(found)
    again = prop_model.__wrapped__(kind, 0)
    assert (again.vertices == found[0].vertices).all() and (again.colours == found[0].colours).all()


@pytest.mark.parametrize("site", Site, ids=lambda site: site.key)
def test_a_model_keeps_to_its_room_and_reaches_into_the_ground(site):
    for model in models(site.key):
        assert np.hypot(*model.vertices[:, :2].T).max() <= RADII_M[site]
        assert model.vertices[:, 2].min() < (0 if site == Site.HERD else -1.5)


@pytest.mark.parametrize("kind", [k for k in PROPS if k[:4] not in ("gras", "bush", "tree")])
def test_what_is_seen_from_outside_faces_outward(kind):
    model, random = prop_model(kind, 0), np.random.default_rng(0)
    targets, backs = model.vertices[model.faces].mean(axis=1), 0
    for target in random.choice(targets[targets[:, 2] > 0], 60):
        direction = random.normal(size=3) * (1, 1, 0) - (0, 0, 0.5)
        face, _ = first_hit(model, target - 100 * direction, direction)
        backs += normals(model)[face] @ direction > 0
    assert backs <= 2


@pytest.mark.parametrize("kind", ["bridge", "ford"])
def test_modules_fill_their_square_and_no_more(kind):
    reach = abs(prop_model(kind, 0).vertices[:, :2]).max(axis=0)
    assert (reach <= SPAN_M / 2 + 0.01).all() and (reach > 0.45 * SPAN_M).all()


def test_a_bridge_has_its_deck_just_above_the_path_and_deep_piles():
    model = prop_model("bridge", 0)
    for y in (-1.9, 0.1, 1.9):
        assert 4.85 < first_hit(model, (0.3, y, 5), (0, 0, -1))[1] < 5
    assert model.vertices[:, 2].min() < -7.5


def test_a_gate_leaves_no_gap():
    reach = RADII_M[Site.GATE] - 0.1
    for x in np.linspace(-reach, reach, 45):
        assert first_hit(prop_model("gate", 0), (x, -20, 1), (0, 1, 0))


def test_a_dungeon_is_dark_before_the_hill_begins():
    face, far = first_hit(model := prop_model("dungeon", 0), (0.1, -20, 1.5), (0, 1, 0))
    assert far < 20 and model.colours[face, :3].max() < 0.01


@pytest.mark.parametrize("kind", ["faction", "gate", "key"])
def test_a_variant_wears_its_banner(kind):
    for model, banner in zip(models(kind), map(rgb, BANNERS), strict=True):
        colours = model.colours[:, :3]
        likeness = colours @ banner / np.linalg.norm(colours, axis=1) / np.linalg.norm(banner)
        assert (likeness > 0.98).sum() >= 20
