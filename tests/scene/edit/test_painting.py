import numpy as np
import pytest
from editing import generate, hill, recipe
from support import vertices

import orogen
from orogen.generators.core.rounding import to_bits
from orogen.generators.core.srgb import parse, to_linear
from orogen.generators.schema.biomes import MAP_PALETTE, Biome
from orogen.generators.views.legends import OVERLAYS


def colours(attribute):
    return np.array([each.color for each in attribute.data])


def stroke(blender, terrain, brush, **place):
    from orogen.scene.edit.canvas import BRUSHES

    blender.ops.orogen.paint(brush=brush)
    assert terrain.mode == "VERTEX_PAINT"
    canvas = terrain.data.color_attributes.active_color
    under, cover = colours(canvas), (3 * hill(vertices(terrain.data), **place)).clip(max=1)[:, None]
    canvas.data.foreach_set(
        "color", (under + cover * (to_linear(parse(BRUSHES[brush].colour)) - under)).ravel()
    )


def field_at(terrain, name, x, y):
    nearest = np.hypot(*(vertices(terrain.data)[:, :2] - (x, y)).T).argmin()
    return terrain.data.attributes[f"orogen_{name}"].data[nearest].value


@pytest.mark.parametrize("style", ["smooth", "low-poly"])
def test_painted_biomes_outlast_a_new_resolution(blender, plain, style):
    plain.mesh.style, plain.water.wetlands = style, 0
    terrain = generate(blender)
    usual = field_at(terrain, "biome", -900, -400)
    stroke(blender, terrain, "desert", x=600)
    stroke(blender, terrain, "tundra", x=-900)
    generate(blender, resolution=97)
    assert [field_at(terrain, "biome", x, -400) for x in (600, -900)] == [
        Biome.DESERT,
        Biome.TUNDRA,
    ]
    stroke(blender, terrain, "climate", x=-900)
    generate(blender)
    assert [field_at(terrain, "biome", x, -400) for x in (600, -900)] == [Biome.DESERT, usual]


def test_painted_biomes_outlast_a_preset_and_stay_with_their_terrain(blender, plain):
    stroke(blender, generate(blender), "desert", x=600)
    paint = recipe(generate(blender))["biomes.paint"]
    assert paint
    plain.preset = "volcano"
    assert recipe(generate(blender, preset="alpine", resolution=33))["biomes.paint"] == paint
    assert plain.preset == "alpine"
    plain.erosion.strength, plain.scatter.limit = 0, 50
    assert not recipe(generate(blender, new=True))["biomes.paint"]


def test_painted_density_plants_and_clears_and_can_be_removed(blender, plain):
    plain.biomes.forest, plain.scatter.limit = 0.05, 20_000
    terrain = generate(blender)
    stroke(blender, terrain, "more_plants", x=600)
    stroke(blender, terrain, "no_plants", x=-900)
    generate(blender)
    assert field_at(terrain, "forest", 600, -400) > 0.95
    world = orogen.generate(recipe=recipe(terrain))
    places = np.concatenate(list(world.scatter.values()))[:, :3] - world.grid.centre_m
    assert (hill(places, x=600) > 0.6).sum() > 100
    assert not (hill(places, x=-900) > 0.7).any()
    blender.ops.orogen.clear_paint(section="scatter")
    assert not recipe(generate(blender))["scatter.paint"]


def test_a_stroke_on_a_preview_keeps_finer_paint(blender, plain):
    from orogen.generators.core.packing import unpack

    stroke(blender, terrain := generate(blender, resolution=129), "desert", x=600)
    fine = unpack(recipe(generate(blender, resolution=17))["biomes.paint"])
    stroke(blender, terrain, "moor", x=-1250, y=1250)
    both = unpack(recipe(generate(blender))["biomes.paint"])
    np.testing.assert_array_equal(both == Biome.DESERT, fine == Biome.DESERT)
    assert Biome.MOOR in both


def test_painting_needs_a_terrain(blender):
    with pytest.raises(RuntimeError, match="Generate or unhide"):
        blender.ops.orogen.paint(brush="desert")


def test_an_overlay_shows_any_field_with_a_legend_and_leaves_the_render_alone(blender):
    from orogen.scene.builders.overlays import legend_of

    settings = {"scatter.limit": 0, "regions.count": 4}
    world = orogen.generate("strategy-map", resolution=129, settings=settings)
    mesh, view = orogen.add_to_scene(world).data, blender.context.scene.orogen_view
    assert world.fields.keys() - OVERLAYS.keys() == {"colour"}
    for name in OVERLAYS.keys() & world.fields.keys():
        view.overlay = name
        assert legend_of(mesh)[1]
        assert mesh.color_attributes.default_color_name == "Colour"
    view.overlay = "province_metal"
    metals = [e for e in world.features["provinces"] if (e["resource"], e["layer"]) == ("metal", 1)]
    assert [name for name, _ in legend_of(mesh)[1][1:]] == [e["variant"].title() for e in metals]
    view.overlay = "biome"
    np.testing.assert_allclose(
        colours(mesh.color_attributes.active_color),
        to_linear(MAP_PALETTE[world.fields["biome"].ravel()]),
    )
    assert len(legend_of(mesh)[1]) == len(np.unique(world.fields["biome"]))
    view.overlay = "rain"
    (wettest, colour), rain = legend_of(mesh)[1][0], world.fields["rain"]
    assert wettest == f"{to_bits(rain, 7).max():,.0f} mm"
    np.testing.assert_allclose(
        colours(mesh.color_attributes.active_color)[rain.argmax()], to_linear(parse(colour))
    )
    generate(blender, seed=2)
    assert legend_of(mesh)[0] == "Rain"
    view.overlay = "none"
    assert (legend_of(mesh), mesh.color_attributes.keys()) == (None, ["Colour"])


def test_the_texture_lays_the_vertex_colours_on_the_terrain(blender):
    orogen.add_to_scene(orogen.generate(resolution=17))
    world = orogen.generate("alpine", resolution=33, settings={"shape.length_m": 9000})
    mesh = orogen.add_to_scene(world).data
    (image,) = blender.data.images
    assert (image, bool(image.packed_file)) == (mesh["orogen_texture"], True)
    pixels = np.array(image.pixels).reshape(*world.grid.shape, 4)
    x, y = (np.array([each.vector for each in mesh.uv_layers.active.uv]) * image.size).astype(int).T
    expected = world.fields["colour"].reshape(-1, 3)[[each.vertex_index for each in mesh.loops]]
    np.testing.assert_allclose(pixels[y, x, :3] * 255, expected, atol=0.01)
