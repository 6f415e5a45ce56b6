from collections import Counter

import numpy as np
import pytest
from editing import generate
from support import data_blocks

import orogen
from orogen.generators.assets.plants.models import DETAILS, VARIANTS, model
from orogen.generators.views.plant_models import look_of

WOOD = {"shape.size_m": 1600, "shape.height_m": 90, "shape.floor_m": -20, "scatter.limit": 1500}


def drawn(blender, name=None):
    """Return the face count and the matrix of each instance."""
    graph = blender.context.evaluated_depsgraph_get()
    return [
        (len(each.object.data.polygons), each.matrix_world.copy())
        for each in graph.object_instances
        if each.is_instance and each.object.type == "MESH" and name in (None, each.parent.name)
    ]


def camera_at(blender, place):
    blender.ops.object.camera_add(location=place)
    blender.context.scene.camera = blender.context.object
    return blender.context.object


@pytest.fixture
def wood(blender):
    world = orogen.generate(resolution=129, settings=WOOD)
    return world, orogen.add_to_scene(world)


def test_variants_mix_and_detail_follows_the_camera(blender, wood):
    world, _ = wood
    places = [(variant, detail) for variant in range(VARIANTS) for detail in range(DETAILS)]
    sizes = {place: len(model("broadleaf", *place, look_of(world)).faces) for place in places}
    camera = camera_at(
        blender,
        np.median(world.scatter["broadleaf"][:, :3], axis=0) - world.grid.centre_m + (-250, 0, 0),
    )
    found = drawn(blender, "Orogen Broadleaf")
    assert {faces for faces, _ in found} == set(sizes.values())
    found.sort(
        key=lambda each: (each[1].translation - camera.location).length / each[1].to_scale().x
    )
    details = [
        next(detail for (_, detail), size in sizes.items() if size == faces) for faces, _ in found
    ]
    assert details == sorted(details)


def test_the_viewport_draws_no_more_than_its_limit(blender, wood):
    view = blender.context.scene.orogen_view
    view.plant_limit = 300
    assert 280 < len(drawn(blender)) <= 300
    generate(blender, seed=3)
    assert 280 < len(drawn(blender)) <= 300
    view.plant_limit = 0
    assert not drawn(blender)


def test_plants_near_the_camera_stand_on_dry_ground_and_stay_put(blender, wood):
    from mathutils.bvhtree import BVHTree

    world, terrain = wood
    blender.context.scene.orogen.scatter.grass = 300
    generate(blender)
    placed = len(drawn(blender))
    place = world.scatter["reeds"][0, :3] - world.grid.centre_m + (0, 0, 2)
    camera = camera_at(blender, place)
    assert len(drawn(blender)) == placed
    blender.context.scene.orogen_view.nearby_plants = True
    graph = blender.context.evaluated_depsgraph_get()
    ground, *waters = (
        BVHTree.FromObject(each, graph)
        for each in (
            terrain,
            *(blender.data.objects[n] for n in ("Orogen Sea", "Orogen Fresh Water")),
        )
    )
    feet = [matrix.translation for _, matrix in drawn(blender)]
    assert len(feet) > 4 * placed
    for foot in feet:
        assert foot.z == pytest.approx(
            ground.ray_cast((foot.x, foot.y, 500), (0, 0, -1))[0].z, abs=0.02
        )
        assert not any(water.ray_cast(foot, (0, 0, 1))[0] for water in waters)

    def close_by():
        feet = (matrix.translation for _, matrix in drawn(blender, "Orogen Grass"))
        return {foot.to_tuple(2) for foot in feet if np.linalg.norm(np.array(foot) - place) < 25}

    before = close_by()
    camera.location.x += 9
    assert close_by() == before != set()
    blender.context.scene.orogen.scatter.nearby = False
    generate(blender)
    assert len(drawn(blender)) == placed


def test_an_object_or_a_collection_takes_a_species_place_and_outlasts_generating(blender, wood):
    blender.ops.mesh.primitive_cube_add(location=(50, 0, 0))
    cube = blender.context.object
    cube.scale = 3, 3, 3
    blender.ops.orogen.replace_species(species="Broadleaf", object=cube.name)
    generate(blender)
    rows, found = wood[0].scatter["broadleaf"], drawn(blender, "Orogen Broadleaf")
    assert {faces for faces, _ in found} == {6}
    np.testing.assert_allclose([m.to_scale().x for _, m in found], 3 * rows[:, 4], rtol=1e-4)
    members = blender.data.collections.new("Mine")
    blender.ops.mesh.primitive_plane_add(location=(0, 70, 9))
    for each in (cube, blender.context.object):
        members.objects.link(each)
    blender.ops.orogen.replace_species(species="broadleaf", collection="Mine")
    found = drawn(blender, "Orogen Broadleaf")
    counts = Counter(faces for faces, _ in found)
    assert min(counts[1], counts[6]) > len(rows) / 3
    np.testing.assert_allclose(
        [m.translation for _, m in found], rows[:, :3] - wood[0].grid.centre_m, atol=1e-3
    )
    blender.ops.orogen.replace_species(species="broadleaf")
    assert min(faces for faces, _ in drawn(blender, "Orogen Broadleaf")) > 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"species": "palms"}, "Did you mean 'palm'"),
        ({"species": "rock", "object": "Nothing"}, "Nothing"),
        ({"species": "rock", "object": "Orogen Terrain"}, "part of a terrain"),
        ({"species": "rock", "collection": "Orogen"}, "part of a terrain"),
    ],
)
def test_a_wrong_replacement_is_refused(blender, sidebar, arguments, message):
    generate(blender)
    before = data_blocks(blender), len(drawn(blender))
    with pytest.raises(RuntimeError, match=message):
        blender.ops.orogen.replace_species(**arguments)
    assert (data_blocks(blender), len(drawn(blender))) == before


def test_a_collection_that_would_not_make_whole_plants_is_refused(blender, sidebar):
    generate(blender)
    members, inner = (blender.data.collections.new(name) for name in ("Mine", "Inner"))
    trunk, crown = (blender.data.objects.new(n, blender.data.meshes.new(n)) for n in "ab")
    for cause, change in (
        ("is empty", lambda: None),
        ("holds other collections", lambda: members.children.link(inner)),
        ("Join the two", lambda: [members.objects.link(each) for each in (trunk, crown)]),
    ):
        crown.parent = trunk
        change()
        with pytest.raises(RuntimeError, match=cause):
            blender.ops.orogen.replace_species(species="palm", collection="Mine")


def test_another_species_model_and_edited_materials_outlast_generating(blender, sidebar):
    sidebar.scatter.limit = 500
    terrain = generate(blender)
    blender.ops.orogen.replace_species(species="broadleaf", object="Orogen Palm Model")
    mine = terrain.data.materials[0] = terrain.data.materials[0].copy()
    palms = {faces for faces, _ in drawn(blender, "Orogen Broadleaf")}
    generate(blender)
    assert {faces for faces, _ in drawn(blender, "Orogen Broadleaf")} == palms
    assert terrain.data.materials[0] == mine
    generate(blender, preset="low-poly-island", resolution=33)
    assert mine.users
    assert blender.data.materials["Orogen Water"].users
