"""Modifiers whose node tree the user has changed, and `generate(renew=True)`."""

import pytest
from editing import generate


def customise(points, model):
    tree = points.modifiers[0].node_group
    tree.nodes["Model"].inputs["Object"].default_value = model
    tree.nodes.remove(tree.nodes["Instances"])
    return tree


def drawn_faces(blender, points):
    return [
        len(each.object.data.polygons)
        for each in blender.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.object.type == "MESH" and each.parent.original == points
    ]


def test_a_custom_tree_gets_a_single_model_and_stays_until_it_is_restored(blender, sidebar):
    generate(blender)
    rocks, model = (blender.data.objects[n] for n in ("Orogen Rock", "Orogen Rock Model"))
    tree = customise(rocks, model)
    with pytest.raises(RuntimeError, match="lacks Orogen's nodes"):
        blender.ops.orogen.replace_species(species="rock")
    with pytest.raises(RuntimeError, match="seed must be"):
        generate(blender, renew=True, seed=-1)
    for renew in (False, True):
        generate(blender, renew=renew)
        assert (rocks.modifiers[0].node_group != tree) == renew
        assert ("orogen_part" in model.data.attributes) == renew


@pytest.mark.parametrize("name", ["Orogen Rock", "Orogen Start"])
def test_restoring_loses_no_tree_model_or_material_of_the_users(blender, sidebar, name):
    sidebar.preset, sidebar.erosion.strength = "rpg-world", 0
    sidebar.resolution, sidebar.scatter.limit, sidebar.scatter.rocks = 33, 300, 200
    terrain, points = generate(blender), blender.data.objects[name]
    terrain.active_material = material = blender.data.materials.new("Mine")
    blender.ops.mesh.primitive_cube_add()
    customise(points, blender.context.object).name = "My Tree"
    generate(blender, renew=True)
    blender.data.orphans_purge()
    assert drawn_faces(blender, points) == [6] * len(points.data.vertices) != []
    assert "My Tree" in blender.data.node_groups
    assert terrain.active_material == material
