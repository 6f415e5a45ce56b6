import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_same_world, hills, write_coast

import orogen
from orogen.formats.lenient_json import loads
from orogen.formats.recipes import from_json, read_recipe, to_document
from orogen.generators.core.packing import pack, unpack
from orogen.generators.pipeline.recipe import SPECS
from orogen.generators.terrain.layers.stack import KINDS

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


TYPED = """// My valley
{
  "Seed": 7,  # lucky
  "description": "a, ] // b",
  "shape": {"Kind": "Landscape", "sea": False,},
  /* "mesh": {"style": "low-poly"},
  */
  "layers": [
    {"kind": "river",
     "lines": [[0, 0], [10, 20,],],},
  ],
  "SHAPE": {"octaves":\u00a03},
}
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_recipe_reads_as_people_type_it(line_end):
    expected = {"seed": 7, "shape.kind": "landscape", "shape.sea": False, "shape.octaves": 3}
    expected["layers"] = [{"kind": "river", "lines": [[0, 0], [10, 20]]}]
    assert from_json(TYPED.replace("\n", line_end).encode()) == orogen.Recipe().changed(expected)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (b"7,", b"7", "line 4, column 3"),
        (b"7,", b"-7,", "Line 3: seed must be between"),
        (b'"sea"', b'"see"', "Line 5: Unknown setting"),
        (b'"river"', b'"rivet"', "Line 9: Layer 1: Unknown kind"),
        (b'"kind": "river",', b"", "Line 10: Layer 1: It has no kind"),
        (b"[0, 0]", b"[0]", "Line 10: Layer 1: lines must be"),
        (b"3}", b"99}", "Line 12: shape.octaves must be"),
        (b"a, ]", b"caf\xe9", "UTF-8 or UTF-16, at line 4"),
    ],
)
def test_a_mistake_in_a_recipe_names_its_line(right, wrong, message):
    with pytest.raises(orogen.OrogenError, match=message):
        from_json(TYPED.encode().replace(right, wrong))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('"\\/*#,:]} \nTrue'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a"\\:/'), inner),
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.text('"\\/*#,:[]{}\n0e-.Ax=')))


def edited(text, edits):
    for share, cut, new in edits:
        at = int(share * len(text))
        text = text[:at] + new + text[at + cut :]
    return text


@settings(max_examples=150)
@given(JSON, st.sampled_from([None, 1]))
def test_strict_json_reads_as_the_standard_parser_reads_it(value, indent):
    assert loads(json.dumps(value, indent=indent)) == value


@settings(max_examples=300)
@given(
    EDITS, st.sampled_from(sorted(KINDS["sculpt"].specs().keys() | KINDS["river"].specs())), JSON
)
def test_a_mangled_recipe_reads_or_is_refused_in_words(edits, field, value):
    odd = [{"layers": [{"kind": kind, field: value}]} for kind in ("sculpt", "river")]
    for text in (edited(TYPED, edits), *map(json.dumps, odd)):
        with suppress(orogen.OrogenError):
            recipe = from_json(text)
            assert from_json(json.dumps(to_document(recipe))) == recipe


@settings(max_examples=150)
@given(EDITS)
def test_a_raster_reads_back_whole_or_is_refused(edits):
    values = np.where(hills(1, 5, 7) > 330, np.float32("nan"), hills(1, 5, 7))
    try:
        found = unpack(edited(pack(values), edits))
    except orogen.OrogenError:
        assert edits
    else:
        np.testing.assert_allclose(found.ravel(), values.ravel(), atol=5e-4)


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
    assert_same_world(orogen.generate(recipe=read_recipe(tmp_path / "world.json")), island)


def test_a_recipe_of_format_1_keeps_every_value():
    read = from_json('{"format": 1, "seed": 7, "erosion": {"gullies": 0.25}}')
    assert (read["seed"], read["erosion.gullies"]) == (7, 0.25)
