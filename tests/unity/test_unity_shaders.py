"""The shaders, compiled by glslang against the declarations in unity/shaders."""

import re

import pytest
from csharp import HERE, PACKAGE
from programs import program
from support import run

SHADERS = sorted((PACKAGE / "Shaders").glob("*.shader"))
LIBRARY = "Packages/com.unity.render-pipelines.universal/ShaderLibrary/"
PASSES = {
    f"{path.stem} {'URP' if language == 'HLSL' else 'built-in'} {mode}": code
    for path in SHADERS
    for mode, language, code in re.findall(
        r'"LightMode" = "(\w+)".*?(HLSL|CG)PROGRAM(.*?)END\2', path.read_text(), re.S
    )
}
HLSL = "".join(path.read_text() for path in (PACKAGE / "Shaders").glob("*.hlsl"))
# Every keyword that the code asks about.
KEYWORDS = {"INSTANCING_ON", "UNITY_REVERSED_Z", *re.findall(r"defined\((\w+)\)", HLSL)}


def compiled(code, stage, keywords, folder):
    """Return the SPIR-V of a stage, as text."""
    entry = re.search(rf"#pragma {stage} (\w+)", code)[1]
    code = code.replace(LIBRARY, "").replace("#include_with_pragmas", "#include")
    (source := folder / "pass.hlsl").write_text(code)
    options = [f"-I{HERE / 'shaders'}", f"-I{PACKAGE / 'Shaders'}", "-DUNITY_VERSION=202230"]
    options += [f"-D{each}=1" for each in keywords if f"#define {each}" not in code]
    options += ["-D", "-V", "-H", "--auto-map-bindings", "-S", stage[:4], "-e", entry]
    return run(program("glslang"), *options, "-o", folder / "pass.spv", source)


def properties(path):
    return set(re.findall(r'(_\w+) \("', path.read_text()))


def test_each_shader_is_lit_in_both_pipelines():
    lit = ("URP UniversalForwardOnly", "built-in ForwardBase")
    assert {f"{name} {mode}" for name in ("VertexColour", "Water", "Cave") for mode in lit} <= set(
        PASSES
    )


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_compiles_without_warnings_with_its_keywords_off_and_on(name, tmp_path):
    for stage in ("vertex", "fragment"):
        for keywords in ((), KEYWORDS - {"_SURFACE_TYPE_TRANSPARENT"}):
            found = compiled(PASSES[name], stage, keywords, tmp_path)
            assert "WARNING" not in found
            assert f"EntryPoint {stage.title()}" in found


@pytest.mark.parametrize("name", [name for name in PASSES if name.startswith("VertexColour")])
def test_a_cutout_has_its_holes_in_every_pass(name, tmp_path):
    assert "#pragma shader_feature_local _ALPHATEST_ON" in PASSES[name]
    assert "Kill" in compiled(PASSES[name], "fragment", ["_ALPHATEST_ON"], tmp_path)
    assert "Kill" not in compiled(PASSES[name], "fragment", [], tmp_path)


@pytest.mark.parametrize(
    ("shader", "surface"), [("VertexColour", "Solid"), ("Water", "Water"), ("Cave", "Cave")]
)
def test_every_value_that_a_surface_reads_is_a_property(shader, surface):
    code = (PACKAGE / f"Shaders/{surface}.hlsl").read_text()
    read = set(re.findall(r"(?:float4?|Texture2D) (_\w+);", code))
    assert read == properties(PACKAGE / f"Shaders/{shader}.shader") - {"_Cull", "_AlphaClip"}


def test_the_build_names_only_shaders_and_properties_that_exist():
    code = (PACKAGE / "Editor/MaterialAssets.cs").read_text()
    names = {re.match(r'Shader "(.*)"', path.read_text())[1] for path in SHADERS}
    assert set(re.findall(r'"(Orogen/.*?)"', code)) == names
    written = set(re.findall(r'\.Set\w+\("(\w+)"', code))
    assert written
    assert written <= set().union(*map(properties, SHADERS))


def test_a_tile_lends_its_caves_every_property_that_their_material_hides():
    code = (PACKAGE / "Runtime/CaveSplats.cs").read_text()
    counts = {"": [""], " + map": range(2), " + i": range(8)}
    written = re.findall(r'\.Set\w+\("(\w+)"( \+ \w+)?', code)
    hidden = re.findall(r"\[HideInInspector] (\w+)", (PACKAGE / "Shaders/Cave.shader").read_text())
    assert {f"{name}{n}" for name, index in written for n in counts[index]} == set(hidden)
