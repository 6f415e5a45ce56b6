import json

import numpy as np
import pytest
from PIL import Image

import orogen
from orogen.formats.masks import read_mask

# White in the north.
GREY = np.repeat([255, 128, 0], 16 * 24).reshape(48, 24).astype(np.uint8)
IMAGES = {
    "grey.png": Image.fromarray(GREY),
    "deep.png": Image.fromarray(GREY.astype(np.uint16) * 257),
    "colour é.JPG": Image.fromarray(GREY).convert("RGB"),
    "palette.png": Image.fromarray(GREY).convert("P"),
    "strokes.png": Image.fromarray(np.dstack([np.full_like(GREY, 255)] * 3 + [GREY])),
    "float.tif": Image.fromarray(GREY / np.float32(255)),
}


@pytest.mark.parametrize("name", IMAGES)
def test_a_mask_reads_as_painters_save_it(tmp_path, name):
    IMAGES[name].save(tmp_path / name)
    np.testing.assert_allclose(read_mask(str(tmp_path / name)), GREY[::-1] / 255, atol=0.02)


def test_a_bad_mask_is_named(tmp_path):
    IMAGES["grey.png"].save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:50])
    (tmp_path / "text.png").write_text("mask")
    for name, cause in (("cut", "truncated"), ("text", "not an image"), ("no", "does not exist")):
        with pytest.raises(orogen.OrogenError, match=rf"{name}\.png.*{cause}"):
            orogen.generate(settings={"erosion.protect_mask": tmp_path / f"{name}.png"})


def test_a_recipe_finds_its_mask_and_sees_it_repainted(tmp_path):
    recipe = tmp_path / "world.json"
    recipe.write_text(json.dumps({"resolution": 17, "climate": {"rain_mask": "rain.png"}}))
    rains = []
    for grey in (255, 51):
        Image.new("L", (4, 4), grey).save(tmp_path / "rain.png")
        rains.append(orogen.generate(recipe=recipe).fields["rain"].mean())
    assert rains[1] == pytest.approx(rains[0] / 5, rel=0.05)


def test_the_sidebar_takes_a_mask_beside_the_blend_and_keeps_it(blender, tmp_path):
    Image.new("L", (4, 4), 255).save(tmp_path / "keep.png")
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    sidebar = blender.context.scene.orogen
    sidebar.erosion.protect_mask, sidebar.preset = "//keep.png", "alpine"
    blender.ops.orogen.generate(resolution=17)
    heights = [vertex.co.z for vertex in blender.data.objects["Orogen Terrain"].data.vertices]
    untouched = orogen.generate("alpine", resolution=17, settings={"erosion.strength": 0})
    np.testing.assert_array_equal(heights, untouched.fields["height"].ravel())
    assert sidebar.erosion.protect_mask == "//keep.png"
