import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

import orogen
from orogen.generators.assets.plants.models import VARIANTS, Look, model
from orogen.generators.assets.plants.rocks import fracture_normals
from orogen.generators.core.grid import Grid, sample
from orogen.generators.ecology.scatter import rockfall
from orogen.generators.ecology.scatter.boulders import sources_of
from orogen.generators.level.prototypes import variants_of
from orogen.generators.schema.species import BOULDER_TILTS_DEGREES, SOWN
from orogen.generators.terrain.geology.rock import JOINT_ANGLES

CRAGS = {"shape.kind": "landscape", "shape.size_m": 1500, "shape.height_m": 900, "shape.floor_m": 9}
CRAGS |= {"erosion.talus_degrees": 60, "scatter.limit": 60_000, "biomes.forest": 0.1}
# Two in three roll into the streams of these gorges, and are left out.
CRAGS |= {"boulders.amount": 120}


@pytest.fixture(scope="module")
def crags():
    return orogen.generate(resolution=193, settings=CRAGS)


def test_each_boulder_lies_below_a_cliff(crags):
    rows, fields = crags.scatter["boulder"], crags.fields
    assert len(rows) > 500
    cliffs = np.argwhere(ndimage.binary_dilation(fields["slope"] > 45))
    tops, places = fields["height"][tuple(cliffs.T)], cliffs[:, ::-1] * crags.cell_m
    for x, y, z, *_ in rows[::5]:
        # Some cliff stands above the energy line of the largest blocks.
        assert (tops + 2 - z - 0.56 * np.hypot(*(places - (x, y)).T)).max() > 0


def test_sizes_follow_a_power_law_and_grow_toward_the_toe():
    grid, settings = Grid(200, 200, 2), rockfall.BoulderSettings(amount=2000)
    # A cliff of 60 degrees, scree of 34, and a plain from x = 190 m.
    profile = np.interp(np.arange(200) * 2, [20, 50, 190], [146, 94, 0]).astype(np.float32)
    height = np.tile(profile, (200, 1))
    slope = np.degrees(np.arctan(-np.gradient(height, 2, axis=1)))
    points = sources_of(rockfall.shedding(settings, slope, 2), grid, 1)
    width_m = rockfall.widths_m(settings, points, 1)
    assert (width_m > 2).sum() / (width_m > 4).sum() == pytest.approx(6, rel=0.2)
    assert 8 < width_m.max() <= 12
    resting, places = rockfall.run_out(settings, height, grid, np.c_[points[:2]], width_m, 40)
    assert len(resting) > 0.99 * len(width_m)
    assert places[:, 0].min() > 49
    belt = np.digitize(places[:, 0], [100, 150, 190])
    medians = [np.median(width_m[resting][belt == each]) for each in range(4)]
    assert medians == sorted(medians)
    assert medians[-1] > 2 * medians[0]


@pytest.mark.parametrize("dip", [0, 30])
@pytest.mark.parametrize("variant", range(VARIANTS))
def test_faces_are_parallel_to_the_joints_and_the_bedding(variant, dip):
    first, second, bedding = planes = fracture_normals(variant, dip)
    assert np.arccos(first @ second) == pytest.approx(JOINT_ANGLES[1] - JOINT_ANGLES[0])
    assert first @ bedding == pytest.approx(np.sin(np.radians(dip)) * np.cos(JOINT_ANGLES[0]))
    assert np.degrees(np.arctan2(*bedding[::2])) == pytest.approx(BOULDER_TILTS_DEGREES[variant])
    mesh = model("boulder", variant, 0, Look(False, "", "", "", "#808080", dip))
    a, b, c = mesh.vertices[mesh.faces.T]
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    shares = (
        areas @ (abs(normals @ planes.T) > np.cos(np.radians(12)) * areas[:, None]) / areas.sum()
    )
    assert shares.min() > 0.08
    assert shares.sum() > 0.6


def test_boulders_lean_with_the_ground(crags):
    x, y, _, yaw, _ = crags.scatter["boulder"].T
    tilt = np.radians(BOULDER_TILTS_DEGREES)[variants_of(yaw, VARIANTS)]
    up = np.c_[np.sin(tilt) * np.cos(yaw), np.sin(tilt) * np.sin(yaw), np.cos(tilt)]
    ground = sample(crags.fields["normal"], crags.grid, x, y)
    off, upright = (np.median(np.arccos(each)) for each in ((up * ground).sum(1), ground[:, 2]))
    assert off < np.radians(13)
    assert off < upright / 2


def test_a_change_of_the_boulders_moves_no_plant(crags):
    few, fewer = (orogen.generate(base=crags, settings={"boulders.amount": n}) for n in (6, 0))
    for name in SOWN:
        np.testing.assert_array_equal(few.scatter[name], crags.scatter[name])
        np.testing.assert_array_equal(fewer.scatter[name], crags.scatter[name])
    assert len(crags.scatter["boulder"]) > len(few.scatter["boulder"]) > 0
    assert not len(fewer.scatter["boulder"])


def test_a_mask_says_where_they_lie_and_outlasts_its_file(tmp_path):
    Image.fromarray(np.uint8([[255] * 32 + [0] * 32] * 2)).save(tmp_path / "mask.png")
    base = orogen.generate(
        resolution=129, settings=CRAGS | {"boulders.mask": tmp_path / "mask.png"}
    )
    (tmp_path / "mask.png").unlink()
    for world in (base, orogen.generate(base=base, settings={"boulders.runout": 1.2})):
        assert 600 < world.scatter["boulder"][:, 0].max() < 780


def test_an_edit_sheds_its_own_boulders_and_moves_no_others(crags):
    mesa = {"kind": "plateau", "x_m": 0, "y_m": 0, "radius_m": 200, "height_m": 150}
    edited = orogen.generate(base=crags, settings={"layers": [mesa]})
    moved = np.argwhere(edited.fields["height"] != crags.fields["height"])[:, ::-1] * crags.cell_m
    before, after = (each.scatter["boulder"] for each in (crags, edited))
    gone, new = (a[KDTree(b).query(a)[0] > 0] for a, b in ((before, after), (after, before)))
    assert len(gone) > 10 < len(new)
    assert KDTree(moved).query(np.r_[gone, new][:, :2])[0].max() < 50


def test_a_box_has_the_boulders_of_its_base(crags):
    box = orogen.generate(base=crags, box=(-300, -300, 300, 300), zoom=1)
    rows = box.scatter["boulder"]
    places = rows[:, :2] + box.origin_m + crags.grid.centre_m[:2]
    assert len(rows) > 20
    assert KDTree(crags.scatter["boulder"][:, :2]).query(places)[0].max() < 0.01
