"""The package's layout, and its Unity side compiled against the declarations in unity/api."""

import json
import re

import pytest
from csharp import PACKAGE, assembly

ASSETS = [path for path in PACKAGE.rglob("*") if path.suffix != ".meta"]
SCRIPTS = {path: path.read_text() for path in ASSETS if path.suffix == ".cs"}
SAVED = re.compile(r"class (\w+) : (?:MonoBehaviour|ScriptableObject|ScriptedImporter)")
# Users' scenes, prefabs and materials name these files by GUID, whatever they come to be called.
GUIDS = {
    "BuiltObjects": "5dd2a66d9a9df0aa189cabb5b7265389",
    "Cave": "deac89c9643c4c51a1103b458c1e3169",
    "GlbImporter": "374a96c73574c498eec76da839986df4",
    "LevelChunk": "b854ecfc5f9ddb75b0d40360282b1504",
    "LevelData": "cdf8c16fa2681b34f63e4cd579605cdd",
    "LevelMarker": "a3cce4a860996998956d26bdc4079fd0",
    "LevelStreamer": "3aa7c1cccb8f895ca1c7f51761945067",
    "ModelReplacements": "8897f7165a704f7399871631efc16bdf",
    "PlantRenderer": "1bb916698b34f0a1e8e101c97c9a8793",
    "VertexColour": "865f3fd103bfdcd2bdee6bc38f812811",
    "Walker": "616bc05643e403b60e79b96cca9a3812",
    "Water": "e06336294d0f401eb45f3bef2a72d2ec",
}


def guid_of(path):
    meta = path.with_name(f"{path.name}.meta")
    assert meta.is_file(), f"Add {meta.name}, like its neighbours but with a new GUID."
    found = re.match(r"fileFormatVersion: 2\nguid: ([0-9a-f]{32})\n", text := meta.read_text())
    assert ("folderAsset: yes" in text) == path.is_dir(), meta
    return found[1]


def test_each_file_and_folder_has_a_guid_of_its_own_and_no_meta_is_left_over():
    assert len(set(map(guid_of, ASSETS))) == len(ASSETS) == len(list(PACKAGE.rglob("*.meta")))


def test_the_guids_that_projects_hold_never_change():
    named = [path for path, code in SCRIPTS.items() if SAVED.search(code)]
    named += PACKAGE.rglob("*.shader")
    assert {path.stem: guid_of(path) for path in named} == GUIDS


def test_a_class_that_unity_saves_is_alone_in_a_file_of_its_name():
    for path, code in SCRIPTS.items():
        assert SAVED.findall(code) in ([], [path.stem])


def test_only_the_streamer_and_the_marker_are_public():
    declared = r"^    public [a-z ]*(?:class|struct|enum|interface) (\w+)"
    found = re.findall(declared, "".join(SCRIPTS.values()), re.M)
    assert sorted(found) == ["LevelMarker", "LevelStreamer"]


def test_the_package_needs_only_unitys_own_packages_and_keeps_editor_code_out_of_games():
    package = json.loads((PACKAGE / "package.json").read_bytes())
    assert (package["name"], package["unity"]) == ("com.orogen.levels", "2022.3")
    others = [name for name in package["dependencies"] if not name.startswith("com.unity.modules.")]
    assert others == ["com.unity.nuget.newtonsoft-json"]
    editor = json.loads((PACKAGE / "Editor/Orogen.Levels.Editor.asmdef").read_bytes())
    assert editor["includePlatforms"] == ["Editor"]


def test_json_is_read_without_the_reflection_that_code_stripping_breaks():
    compiled = assembly(PACKAGE / "Runtime/Core").read_bytes()
    assert b"JsonTextReader" in compiled
    assert not re.findall(rb"JsonSerializer|(?:erialize|To|From|Populate)Object", compiled)


@pytest.mark.parametrize(
    ("folder", "defines", "called"),
    [
        ("Editor", "UNITY_EDITOR ENABLE_LEGACY_INPUT_MANAGER", b"GetAxisRaw"),
        ("Runtime", "UNITY_6000_3_OR_NEWER ENABLE_INPUT_SYSTEM OROGEN_INPUT_SYSTEM", b"Keyboard"),
    ],
    ids=["the editor of 2022.3 with the old input", "a game of 6.3 with the new input"],
)
def test_it_compiles_without_warnings(folder, defines, called):
    defines = tuple(defines.split())
    assembly(PACKAGE / folder, defines)
    assert called in assembly(PACKAGE / "Runtime", defines).read_bytes()
