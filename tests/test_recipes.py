import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, assert_same_world, write_coast

import orogen
from orogen.formats.recipes import from_json, read_recipe, to_document
from orogen.generators.recipe import SPECS

NUMBERS = {k: st.floats(s.low, s.high) for k, s in SPECS.items() if s.kind == "number"}


@given(st.fixed_dictionaries({"heightmap": st.text(max_size=20)}, optional=NUMBERS))
def test_any_recipe_reads_back(changes):
    changes["heightmap"] = changes["heightmap"].replace("\0", "")
    recipe = orogen.Recipe().changed(changes)
    assert from_json(json.dumps(to_document(recipe))) == recipe


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recipe_reads_as_editors_save_it(tmp_path, encoding):
    path = tmp_path / "my world é.json"
    path.write_bytes('{\r\n"Seed": 7.0,\r\n"shape": {"kind": "Landscape"}}\r\n'.encode(encoding))
    assert read_recipe(path) == orogen.Recipe().changed({"seed": 7, "shape.kind": "landscape"})


def test_a_recipe_finds_the_heightmap_beside_it(tmp_path):
    tile = write_coast(tmp_path)
    (tmp_path / "coast.json").write_text(json.dumps({"heightmap": tile.name}))
    assert read_recipe(tmp_path / "coast.json")["heightmap"] == str(tile)


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(orogen.OrogenError, match=r"format 99.*Upgrade"):
        from_json('{"format": 99, "unheard_of": 1}')


def test_a_world_folder_reads_back_and_remakes_itself(tmp_path, island):
    orogen.save(island, tmp_path)
    assert_same_world(orogen.load(tmp_path), island)
    assert_same_world(orogen.generate(recipe=tmp_path / "world.json"), island)


def test_a_recipe_of_format_1_keeps_every_value():
    path = ROOT / "tests/stored/recipe-1.json"
    stored, read = json.loads(path.read_bytes()), to_document(read_recipe(path))
    for name, value in json.loads(json.dumps(read)).items():
        if isinstance(stored.get(name), dict):
            assert stored[name].items() <= value.items()
    assert (read["seed"], read["resolution"]) == (stored["seed"], stored["resolution"])
