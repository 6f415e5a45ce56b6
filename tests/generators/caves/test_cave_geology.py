"""Caves, arches and stacks lie in the same beds and joints as the land around them."""

from functools import cache

import numpy as np
import pytest
from caves import filled_out, mesh_of, passages, pieces_of

import orogen
from orogen.generators.algorithms.mesh.render_mesh import area_normals
from orogen.generators.caves.beds import thin_pair_m
from orogen.generators.caves.frame import Frame
from orogen.generators.caves.hollowing import apply_cut
from orogen.generators.caves.settings import CaveSettings
from orogen.generators.caves.stone import new_stone
from orogen.generators.caves.surface import sample_bilinear
from orogen.generators.caves.volume import new_volume
from orogen.generators.caves.zone_map import CaveCourse
from orogen.generators.core.grid import Grid
from orogen.generators.core.seeds import derive_seed
from orogen.generators.schema.caves import Passage
from orogen.generators.terrain.geology.rock import JOINT_ANGLES, Geology
from orogen.generators.terrain.geology.settings import ErosionSettings

BEARINGS = 130, 165
# Directions at random would lie this near to a joint in 2 * 24 / 180, or 27%, of cases.
NEAR_DEGREES = 12


@cache
def coast(bearing=BEARINGS[0], **caves):
    """Return the south coast of sea-arches, in voxels of the size that they have at 1025."""
    given = {"layers": [{"kind": "caves", "y_m": -300, "radius_m": 200}], "scatter.limit": 0}
    given |= {"caves.whole": False, "caves.voxel_m": 0.36, "caves.arches": 1, "caves.stacks": 1}
    given["caves.waves"] = 1
    given |= {"erosion.dip_bearing_degrees": bearing}
    given |= {f"caves.{name}": value for name, value in caves.items()}
    return orogen.generate("sea-arches", resolution=129, settings=given)


def geology_of(world):
    seed = derive_seed(world.recipe["seed"], "erosion")
    return Geology(world.recipe.section("erosion"), world.grid, seed)


def hardness_at(geology, points, above_m=0.0, scale=1.0):
    """Look up the land's column at points, or that of its thin beds, which `scale` shrinks."""
    level = points[:, 2] + sample_bilinear(geology.offset_m, geology.grid, points) + above_m
    return geology.look_up(geology.column, level[None] / scale)[0]


def carved_faces(world):
    """Return the middles and the area normals of the carved faces that the waves do not reach."""
    vertices, triangles = mesh_of(world)
    is_carved = (world.arrays["caves.change"][triangles] == 1).all(axis=1)
    triangles = triangles[is_carved & (vertices[triangles, 2].min(axis=1) > 8)]
    return vertices[triangles].mean(axis=1), area_normals(vertices, triangles)


def share_on_joints(ways, bearing):
    """Return the share of the length of some vectors x + iy that runs along a set of joints."""
    apart = np.degrees(np.angle(ways)[:, None] - JOINT_ANGLES) + bearing
    is_near = (abs((apart + 90) % 180 - 90) < NEAR_DEGREES).any(axis=1)
    return np.average(is_near, weights=abs(ways))


def walls_of(world):
    east, north, up = carved_faces(world)[1].T
    return (1j * east - north)[abs(up) < 0.5 * np.hypot(east, north)]


@pytest.mark.parametrize(("bearing", "other"), [BEARINGS, BEARINGS[::-1]])
def test_walls_and_passages_follow_the_joints_and_turn_with_them(bearing, other):
    world = coast(bearing)
    assert share_on_joints(walls_of(world), bearing) > 0.55
    assert share_on_joints(walls_of(world), other) < 0.2
    for kind in ("arch", "sea_cave", "cave"):
        steps = np.concatenate(
            [np.diff(np.array(e["points"]) @ [1, 1j, 0]) for e in passages(world, kind)]
        )
        assert share_on_joints(steps, bearing) > 0.75, kind
        assert share_on_joints(steps, other) < 0.15, kind


def test_without_blockiness_walls_are_rounded():
    # Ribs, stacks and passages lie along joints either way.
    rounded, blocky = (
        share_on_joints(walls_of(coast(blocks=each, arches=0, stacks=0, streams=0)), BEARINGS[0])
        for each in (0, 1)
    )
    assert rounded < 0.75 * blocky


@pytest.mark.parametrize("bearing", BEARINGS)
@pytest.mark.parametrize("is_thin", [False, True])
def test_walls_overhang_where_a_hard_bed_of_the_land_lies_on_a_soft_one(bearing, is_thin):
    world = coast(bearing)
    geology, (middles, normals) = geology_of(world), carved_faces(world)
    areas = np.linalg.norm(normals, axis=1)
    # The land's first ledges have 7.8 of its solved cells to a pair of beds.
    scale = 7.8 * 1200 / 1024 / world.recipe["erosion.strata_m"] if is_thin else 1
    above, below = (hardness_at(geology, middles, each, scale) for each in (0.8, -0.8))
    under_hard, within_bed, on_hard = (
        np.average((normals[:, 2] / areas)[at], weights=areas[at])
        for at in (above - below > 1, abs(above - below) < 1, below - above > 1)
    )
    assert under_hard + 0.2 < within_bed < on_hard - 0.15
    assert under_hard < -0.15


def test_an_arch_has_a_hard_bed_for_its_roof_and_stacks_have_one_for_a_cap():
    roofs, caps = [], []
    for world in map(coast, BEARINGS):
        geology, (vertices, triangles) = geology_of(world), mesh_of(world)
        scale = thin_pair_m(world.recipe["caves.strata_m"], geology) / geology.settings.strata_m

        def gain(point, geology=geology, scale=scale):
            """Return how much harder the rock is just above a point than below it."""
            ends = point + np.array([[0, 0, 1.4], [0, 0, -1.4]])
            return -np.diff(hardness_at(geology, ends) + hardness_at(geology, ends, 0, scale))[0]

        for arch in passages(world, "arch"):
            roofs.append(gain(np.add(arch["position"], [0, 0, arch["height_m"]])))
        dry = triangles[vertices[triangles, 2].min(axis=1) > 0]
        pieces = pieces_of(vertices, dry)[dry[:, 0]]
        for faces in (dry[pieces == each] for each in np.unique(pieces)):
            middles, up = vertices[faces].mean(axis=1), area_normals(vertices, faces)[:, 2]
            if np.ptp(middles[:, 2]) > 12 and np.ptp(middles[:, :2], axis=0).max() < 40:
                top = middles[:, 2] > middles[:, 2].max() - 2.5
                caps.append(gain(np.average(middles[top], axis=0, weights=up[top].clip(0))))
    assert len(roofs) == 2 and min(roofs) > 0.5
    assert len(caps) >= 3 and np.median(caps) < -0.5


def widths_of_a_passage(soft_m):
    """Return the width at each metre over the floor, in hard rock with one soft bed."""
    geology = Geology(ErosionSettings(strata=0.5, strata_m=4), Grid(257, 257, 3), 1)
    # The column repeats every 64 m, and the floor lies at 10 m.
    levels = np.arange(len(geology.column)) / geology.steps_per_m - 10
    geology.column = np.where((levels > soft_m[0]) & (levels < soft_m[1]), -1.0, 1.0)
    stone = new_stone(CaveSettings(strata=0), geology, 0, 48, 1)
    ones, nothing = np.ones((48, 48)), np.zeros((48, 48), np.float32)
    frame, sizes = Frame(0.0, 0.0, 0.0, 1.0, nothing, stone), np.outer([10, 5, 16], [1, 1])
    cave = CaveCourse(Passage.CAVE, np.array([24j, 47 + 24j]), *sizes, 0.45, is_bedded=True)
    volume = new_volume(48, 44 * ones, ones, nothing, nothing)
    rock = filled_out(apply_cut(volume, frame, cave.cut(frame, ones.shape)))
    return (rock[10:40, :, 8:40] < 0.5).sum(axis=1).mean(axis=1)


def test_a_passage_is_a_rift_a_keyhole_or_a_bedding_plane_as_the_soft_bed_lies():
    rift, keyhole, bedding = map(widths_of_a_passage, ((30, 33), (5, 9), (0, 3.5)))
    assert rift.max() < 0.5 * np.count_nonzero(rift)
    assert keyhole[7] > 2 * keyhole[2] > 0
    assert bedding[2] > 2 * bedding[7] > 0


def test_the_thin_beds_are_the_nearest_that_the_land_has_at_some_zoom():
    geology = Geology(ErosionSettings(), Grid(257, 257, 16), 1)
    # The land is solved in cells of 4 m.
    found = [thin_pair_m(each, geology) for each in (3.5, 7, 9, 18, 30, 120)]
    assert found == pytest.approx([4, 8, 8, 16, 31.2, 120])
