"""Sets of textures under the names that libraries give them."""

import shutil

import numpy as np
import pytest
from PIL import Image
from texture_sets import rock_maps, save_map, write_rock_set

import orogen
from orogen.formats.textures.reading import read_texture_set
from orogen.generators.core.errors import OrogenError

SIDE = 128
# Each file's map. A decoy is flat magenta.
LIBRARIES = {
    "poly haven": {
        "textures/rough_rock_diff_4k.jpg": "colour",
        "textures/rough_rock_nor_gl_4k.exr": "normal",
        "textures/rough_rock_rough_4k.exr": "roughness",
        "textures/rough_rock_disp_4k.png": "height",
        "textures/rough_rock_ao_4k.jpg": "decoy",
        "textures/rough_rock_rough_ao_4k.jpg": "decoy",
    },
    "poly haven packed": {
        "color_wall_02_diff_2k.exr": "linear",
        "color_wall_02_diff_1k.png": "decoy",
        "color_wall_02_diff_8k.png": "decoy",
        "color_wall_02_nor_dx_2k.png": "directx",
        "color_wall_02_arm_2k.png": "arm",
        "color_wall_02_disp_2k.exr": "height",
    },
    "ambientcg": {
        "Rock030.png": "decoy",
        "Rock030_PREVIEW.jpg": "decoy",
        "Rock030_2K-JPG_AmbientOcclusion.jpg": "decoy",
        "Rock030_2K-JPG_Color.jpg": "colour",
        "Rock030_2K-JPG_NormalDX.png": "directx",
        "Rock030_2K-JPG_NormalGL.png": "normal",
        "Rock030_2K-JPG_Roughness.jpg": "roughness",
        "Rock030_2K-JPG_Displacement.jpg": "height",
    },
    "poliigon": {
        "Previews/RockGrey001_Sphere.jpg": "decoy",
        "REGULAR/3K/RockGrey001_COL_VAR1_3K.JPG": "colour",
        "REGULAR/3K/RockGrey001_COL_VAR2_3K.JPG": "decoy",
        "REGULAR/3K/RockGrey001_NRM_3K.png": "normal",
        "REGULAR/3K/RockGrey001_GLOSS_3K.jpg": "gloss",
        "REGULAR/3K/RockGrey001_REFL_3K.jpg": "decoy",
        "REGULAR/3K/RockGrey001_DISP_3K.jpg": "decoy",
        "REGULAR/3K/RockGrey001_DISP16_3K.tif": "height",
    },
    "poliigon metalness": {
        "Slate_COL_2K_METALNESS.png": "colour",
        "Slate_METALNESS_2K_METALNESS.png": "decoy",
        "Slate_NRM16_2K_METALNESS.tif": "normal",
        "Slate_ROUGHNESS_2K_METALNESS.png": "roughness",
        "Slate_DISP16_2K_METALNESS.png": "height",
    },
    "megascans": {
        "vd4xbfs_Preview.png": "decoy",
        "vd4xbfs_2K_Albedo.jpg": "colour",
        "vd4xbfs_2K_Normal.png": "directx",
        "vd4xbfs_2K_Roughness.jpg": "roughness",
        "vd4xbfs_2K_Gloss.jpg": "gloss",
        "vd4xbfs_2K_Cavity.jpg": "decoy",
        "vd4xbfs_2K_Bump.jpg": "decoy",
        "vd4xbfs_2K_Displacement.exr": "height",
    },
    "substance": {
        "Rough Color.png": "decoy",
        "Rough Color_Base_Color.png": "colour",
        "Rough Color_Normal_DirectX.tga": "directx",
        "Rough Color_OcclusionRoughnessMetallic.png": "arm",
        "Rough Color_Mixed_AO.png": "decoy",
        "Rough Color_Height.png": "height",
    },
    "word first": {
        "diffuse_Скала.png": "colour",
        "normal_Скала.png": "normal",
        "roughness_Скала.png": "roughness",
        "height_Скала.png": "height",
    },
    "a photograph and its maps": {
        "Granite.jpg": "colour",
        "Granite-normal.png": "normal",
        "Granite-roughness.png": "roughness",
        "Granite-height.png": "height",
    },
}


def write(folder, files):
    maps = dict(rock_maps(SIDE))
    colour, rough = maps["colour"], maps["roughness"]
    maps |= {
        "linear": ((colour + 0.055) / 1.055) ** 2.4,
        "directx": maps["normal"] * [1, -1, 1] + [0, 1, 0],
        "gloss": 1 - rough,
        "arm": np.dstack([0 * rough + 1, rough, 0 * rough]),
        "decoy": 0 * colour + [1, 0, 1],
    }
    for name, kind in files.items():
        save_map(path := folder / name, maps[kind])
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
    (folder / "Thumbs.db").write_bytes(b"\xd0\xcf")
    return folder


def read(path, pixels=2048):
    """Return both images from 0 to 1, with the top row first."""
    return [each[::-1] / 255 for each in read_texture_set(str(path), pixels).images.decoded()]


def correlation(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_map_is_found_and_read_the_right_way_round(tmp_path, library):
    (colour, surface), maps = read(write(tmp_path, LIBRARIES[library])), rock_maps(SIDE)
    assert abs(colour[..., :3] - maps["colour"]).mean() < 0.015
    assert abs(surface[..., :2] - maps["normal"][..., :2]).max() < 0.01
    assert abs(surface[..., 2] - maps["roughness"]).mean() < 0.01
    assert correlation(colour[..., 3], maps["height"]) > 0.99


def test_the_folder_its_zip_and_any_one_file_give_the_same_set(tmp_path):
    folder = write(tmp_path / "rock", LIBRARIES["poly haven"])
    (folder / "rough_rock_4k.blend").write_bytes(b"BLENDER")
    archive = shutil.make_archive(tmp_path / "downloads/rock", "zip", folder)
    paths = folder, archive, tmp_path / "downloads", *folder.glob("r*.blend"), *folder.glob("*/r*")
    assert len({read_texture_set(str(each), 2048).digest for each in paths}) == 1


def test_colour_alone_is_enough_and_a_large_one_is_scaled_down(tmp_path):
    Image.fromarray((rock_maps(SIDE)["colour"][:64] * 255).astype("u1")).save(tmp_path / "a.jpg")
    colour, surface = read(tmp_path, 64)
    assert (colour.shape, read_texture_set(str(tmp_path), 64).aspect) == ((32, 64, 4), 0.5)
    assert correlation(colour[..., 3], colour[..., 1]) > 0.9
    # The derived normals lean away from high ground. Rows run downward.
    down, right = np.gradient(colour[..., 3])
    assert min(correlation(surface[..., 0], -right), correlation(surface[..., 1], down)) > 0.8


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no image"),
        ({"a_diff.png": "colour", "b_diff.png": "colour"}, "2 sets: a, b"),
        ({"rock1/color.png": "colour", "rock2/color.png": "colour"}, "2 sets: rock1, rock2"),
        ({"a_nor_gl.png": "normal", "a_rough.png": "roughness"}, "colour map.*a_nor_gl.png"),
        ({"one.png": "colour", "two.png": "colour"}, "named as a colour map"),
    ],
)
def test_a_folder_without_one_set_is_refused_before_any_land_is_made(tmp_path, files, cause):
    materials = [{"textures": str(write(tmp_path, files))}]
    with pytest.raises(OrogenError, match=cause):
        orogen.generate(resolution=1_000_001, settings={"materials": materials})


@pytest.mark.parametrize("name", ["a_diff.jpg", "a_diff.exr", "a.zip"])
def test_a_truncated_download_is_named(tmp_path, name):
    shutil.make_archive(tmp_path / "a", "zip", write_rock_set(tmp_path / "set", SIDE))
    write(tmp_path, {"a_diff.jpg": "colour", "a_diff.exr": "linear"})
    (path := tmp_path / name).write_bytes(path.read_bytes()[:2000])
    with pytest.raises(OrogenError, match=f"{name}.*truncated"):
        read_texture_set(str(path), 2048)


def test_one_image_picks_its_set_out_of_several(tmp_path):
    write(tmp_path, {"a_diff.png": "decoy", "b_diff.png": "colour", "b_rough.png": "roughness"})
    assert abs(read(tmp_path / "b_rough.png")[0][..., :3] - rock_maps(SIDE)["colour"]).max() < 0.01
