"""What a box takes from its base without tiles: lines, tables and meshes."""

import numpy as np
import pytest
from bases import base_of
from caves import open_edges
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

import orogen
from orogen.generators.algorithms.mesh.raycast import heights_on
from orogen.generators.algorithms.mesh.render_mesh import area_normals
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.core.grid import Grid
from orogen.generators.core.wrapping import WRAPS
from orogen.generators.pipeline.cropping.clipper import Clipper
from orogen.generators.views.land import terrain_geometry


def box_at(base, place, share, zoom):
    """Return a box of a share of the map, a little off centre about a place from its corner."""
    half = base.grid.centre_m[:2]
    corners = np.array(place[:2]) - half + share * base.grid.size_m * np.array([[-0.4], [0.6]])
    return orogen.generate(base=base, box=corners.clip(-half, half).ravel(), zoom=zoom)


def on_base(box, points):
    return np.array(points)[..., :2] + np.subtract(box.origin_m, box.base.origin_m)


def gaps_m(points, lines):
    """Return each point's distance to the nearest of some polylines."""
    starts, ends = (
        np.vstack([np.array(e)[at, :2] for e in lines]) for at in (np.s_[:-1], np.s_[1:])
    )
    steps, offsets = ends - starts, points[:, None] - starts
    along = ((offsets * steps).sum(axis=2) / (steps**2).sum(axis=1).clip(1e-12)).clip(0, 1)
    return np.linalg.norm(offsets - along[..., None] * steps, axis=2).min(axis=1)


def area_m2(vertices, triangles):
    return area_normals(vertices.astype(float), triangles)[:, 2].sum() / 2


@given(st.integers(0, 999), st.sampled_from(list(WRAPS.values())))
def test_boxes_that_tile_a_map_share_out_the_whole_length_of_a_line(seed, wrap):
    period, random = Grid.covering(100, 100, 11, None, wrap), np.random.default_rng(seed)
    line = np.cumsum(random.uniform(-20, 20, (12, 3)), axis=0) + 50
    line[:, :2] = np.where(wrap[::-1], line[:, :2] % 100, line[:, :2].clip(1, 99))
    whole_m = np.hypot(*period.shortest(*np.diff(line, axis=0).T[:2])).sum()
    # On a map that wraps, the boxes lie across its edges.
    (west, south), found_m = 30 * np.array(wrap[::-1]), 0
    for row, column in np.ndindex(2, 2):
        clipper = Clipper(period, Grid(6, 6, 10), (west + 50 * column, south + 50 * row))
        for piece in clipper.pieces([line]):
            assert clipper.holds(piece.points, 1e-6).all()
            found_m += np.hypot(*np.diff(piece.points, axis=0).T[:2]).sum()
    assert found_m == pytest.approx(whole_m, abs=0.1)


@pytest.fixture(scope="module", params=[(0.5, 0), (0.3, 2), (0.06, 3)])
def played(request):
    base = base_of("stored-playable")
    town = next(site for site in base.features["sites"] if site["kind"] == "town")
    return box_at(base, town["position"], *request.param)


def test_a_box_has_just_the_sites_within_it_in_their_places(played):
    ours, all_sites = (e["sites"] + e["buildings"] for e in (played.features, played.base.features))
    places = np.array([site["position"][:2] for site in all_sites]) - on_base(played, [0, 0])
    inside = ((places >= 0) & (places <= 2 * played.grid.centre_m[:2])).all(axis=1)
    assert 0 < len(ours) == inside.sum() < len(all_sites)
    for site, place, index in zip(ours, places[inside], np.flatnonzero(inside), strict=True):
        assert site["kind"] == all_sites[index]["kind"]
        np.testing.assert_allclose(site["position"][:2], place, atol=0.01)


def test_sites_stand_as_high_above_a_boxs_ground_as_above_the_bases(played):
    def above_m(world, places):
        return places[:, 2] - Lattice(world.fields["height"], world.cell_m).heights(*places.T[:2])

    ours, theirs = (
        np.array([e["position"] for e in each.features["buildings"]])
        for each in (played, played.base)
    )
    theirs = theirs[KDTree(theirs[:, :2]).query(on_base(played, ours))[1]]
    np.testing.assert_allclose(above_m(played, ours), above_m(played.base, theirs), atol=0.05)


def test_a_boxs_lines_lie_within_it_and_on_those_of_its_base(played):
    ours, theirs, sides_m = played.features, played.base.features, 2 * played.grid.centre_m[:2]
    assert ours["paths"]
    for name in ("paths", "rivers", "crossings", "walls", "migrations", "borders"):
        if ours.get(name):
            points = np.vstack([each["points"] for each in ours[name]])
            assert ((points[:, :2] >= 0) & (points[:, :2] <= sides_m + 1e-3)).all(), name
            assert gaps_m(on_base(played, points), [e["points"] for e in theirs[name]]).max() < 0.01


def test_nothing_in_a_box_refers_to_what_it_lacks(played):
    found = played.features
    kinds = {site["id"]: site["kind"] for site in found["sites"] + found["buildings"]}
    assert sorted(kinds) == list(range(len(kinds)))
    named = [(building["town"], "town") for building in found["buildings"]]
    named += [(town, "town") for path in found["paths"] for town in path.get("towns", ())]
    named += [(route["herd"], "herd") for route in found.get("migrations", ())]
    assert any(number is not None for number, _ in named)
    assert all(number is None or kinds[number] == kind for number, kind in named)
    for each in found.get("crossings", []) + [e for e in found["sites"] if e["kind"] == "gate"]:
        if each["path"] is not None:
            line = found["paths"][each["path"]]["points"]
            assert gaps_m(np.array([each["position"][:2]]), [line])[0] < played.base.cell_m
    for river in (each for each in found["rivers"] if each["joins"] is not None):
        line = found["rivers"][river["joins"]]["points"]
        assert gaps_m(np.array([river["points"][-1][:2]]), [line])[0] < 2 * played.base.cell_m


def test_the_cells_of_a_strategy_map_cover_a_box(played):
    rings = [np.array(cell["points"]) for cell in played.features["cells"] if cell["points"]]
    twice_m2 = sum((e[:-1, 0] * e[1:, 1] - e[1:, 0] * e[:-1, 1]).sum() for e in rings)
    assert twice_m2 / 2 == pytest.approx(played.grid.width_m * played.grid.length_m, rel=1e-3)


def test_two_halves_share_out_the_navigation_mesh():
    base, names = (
        base_of("stored-playable"),
        ("play.navigation_points", "play.navigation_triangles"),
    )
    (x, y, _), whole_m2 = base.grid.centre_m, area_m2(*map(base.arrays.get, names))
    halves = (orogen.generate(base=base, box=box) for box in ((-x, -y, 0, y), (0, -y, x, y)))
    parts_m2 = [area_m2(*map(half.arrays.get, names)) for half in halves]
    assert min(parts_m2) > 0
    assert sum(parts_m2) == pytest.approx(whole_m2, rel=1e-4)


@pytest.mark.parametrize(("share", "zoom"), [(1, 1), (0.1, 0), (0.1, 2), (0.03, 4)])
def test_caves_fill_a_boxs_holes_and_meet_its_samples(share, zoom):
    base = base_of("stored-caves")
    vertices = base.arrays["caves.vertices"]
    box = box_at(base, vertices[open_edges(base.arrays["caves.triangles"])[0, 0]], share, zoom)
    vertices, triangles = box.arrays["caves.vertices"], box.arrays["caves.triangles"]
    ends = vertices[open_edges(triangles)]
    is_cut = (np.minimum(ends[..., :2], 2 * box.grid.centre_m[:2] - ends[..., :2]) < 1e-3).any(
        axis=2
    )
    rim = ends[~is_cut]
    cells = rim[:, 1::-1] / box.cell_m
    assert len(rim)
    np.testing.assert_allclose(cells, cells.round(), atol=2e-3)
    ground = box.fields["height"][tuple(cells.round().astype(int).T)]
    np.testing.assert_allclose(rim[:, 2], ground, atol=1e-3)
    # Floors and ceilings cancel, which leaves the area that is seen from above.
    holes_m2 = box.arrays["caves.holes"].sum() * box.cell_m**2
    assert area_m2(vertices, triangles) == pytest.approx(holes_m2, rel=2e-3)


def test_a_box_far_from_the_caves_has_no_trace_of_them():
    box = box_at(base_of("stored-caves"), (0, 0), 0.02, 1)
    assert "caves.vertices" not in box.arrays and "caves" not in box.features


@pytest.mark.parametrize("zoom", [0, 3])
def test_a_low_poly_box_is_covered_by_its_bases_own_facets(zoom):
    base = base_of("stored-low-poly")
    box = box_at(base, base.grid.centre_m, 0.15, zoom)
    land, whole = terrain_geometry(box), terrain_geometry(base)
    assert area_m2(land.vertices, land.faces) == pytest.approx(box.grid.width_m * box.grid.length_m)
    middles = land.vertices[land.faces].mean(axis=1)
    places = on_base(box, middles + box.grid.centre_m) - base.grid.centre_m[:2]
    np.testing.assert_allclose(
        middles[:, 2], heights_on(whole.vertices, whole.faces, places), atol=0.01
    )
