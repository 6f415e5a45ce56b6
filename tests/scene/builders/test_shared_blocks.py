"""A .blend finds its shared materials and node groups by roles that must never change."""

import pytest

from orogen.scene.builders import waves
from orogen.scene.builders.materials import land, plain, plants, props, water
from orogen.scene.builders.plants import instancing, nearby
from orogen.scene.builders.play import line_nodes, prop_nodes
from orogen.scene.data.parts import shared_group, shared_material

MATERIALS = {
    "ground": land.ground_material,
    "faceted ground": land.faceted_ground_material,
    "water": water.water_material,
    "calm water": water.calm_water_material,
    "faceted water": water.faceted_water_material,
    "plant": plants.plant_material,
    "faceted plant": plants.faceted_plant_material,
    "boulder": plants.boulder_material,
    "plain": plain.plain_material,
    "prop": props.prop_material,
    "ribbon": props.ribbon_material,
    "marking": props.marking_material,
}
GROUPS = {
    "waves": waves._waves_tree,
    "instances": instancing.instances_tree,
    "nearby plants": nearby.nearby_plants_tree,
    "lines": line_nodes.lines_tree,
    "props": prop_nodes.props_tree,
}


@pytest.mark.parametrize(("get", "blocks"), [(shared_material, MATERIALS), (shared_group, GROUPS)])
def test_a_shared_block_stores_its_role_and_is_found_by_it_when_renamed(blender, get, blocks):
    for role, shared in blocks.items():
        block = get(shared)
        assert (block["orogen_role"], block.name) == (role, f"Orogen {role.title()}")
        block.name = "Mine"
        assert get(shared) == block
