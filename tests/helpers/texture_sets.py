"""A tileable set of rock textures, made by code and saved under the names that libraries use."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import fft, ndimage
from scipy.spatial import KDTree

POLY_HAVEN = {
    "colour": "textures/{}_diff_{}k.jpg",
    "normal": "textures/{}_nor_gl_{}k.png",
    "roughness": "textures/{}_rough_{}k.jpg",
    "height": "textures/{}_disp_{}k.png",
}


def _noise(random, side, longest, falloff, tall=1):
    """Periodic noise of unit strength, with features up to `longest` of the tile."""
    waves = np.hypot(fft.rfftfreq(side) * tall, fft.fftfreq(side)[:, None]) * side * longest
    gain = waves**2 / (1 + waves**2) ** (1 + falloff / 2)
    found = fft.irfft2(fft.rfft2(random.standard_normal((side, side))) * gain)
    return found / found.std()


def _blocks(random, side, count, flat, warp):
    """Break the tile into tilted blocks. Return their relief, distance to a joint, and shade."""
    box = np.array([flat, 1])
    places = np.moveaxis(np.mgrid[:side, :side], 0, -1) / side
    places += warp * np.dstack([_noise(random, side, 0.5, 1.9) for _ in "yx"])
    places, middles = places * box % box, random.random((count, 2)) * box
    away, cell = KDTree(middles, boxsize=box).query(places, 2, p=4)
    cell, width = cell[..., 0], (flat / count) ** 0.5
    offset = ((places - middles[cell] + box / 2) % box - box / 2) / width
    relief = (offset * random.normal(0, 0.5, (count, 2))[cell]).sum(axis=-1)
    edge = np.diff(away)[..., 0] / width
    relief = (relief + random.normal(0, 0.3, count)[cell]) * np.tanh(9 * edge) + np.tanh(
        3 * edge
    ) / 4
    return relief * width, edge, random.standard_normal(count)[cell]


@cache
def rock_maps(side=1024):
    """Return jointed, weathered granite as floats from 0 to 1, with the top row first."""
    random = np.random.default_rng(7)

    def noise(*shape):
        return _noise(random, side, *shape)

    slabs, joint, slab = _blocks(random, side, 22, 0.55, 0.014)
    ledges, crack, ledge = _blocks(random, side, 170, 2.2, 0.008)
    chips, _, chip = _blocks(random, side, 1500, 1.4, 0.004)
    wear, beds = noise(0.3, 2), noise(0.05, 1.3, 7)
    broken = 0.5 + 0.5 * np.tanh(1.5 * wear)
    height = 0.42 * slabs + 0.3 * ledges * (0.25 + broken) + 0.2 * chips * broken
    height += 0.004 * noise(0.25, 1.9) + 0.0005 * beds
    height = ndimage.gaussian_filter(height, 0.6, mode="wrap")
    hollow = ndimage.gaussian_filter(height, side / 70, mode="wrap") - height
    hollow /= hollow.std()
    gaps = np.exp(-30 * joint) * (1.1 - 0.7 * broken) + 0.6 * np.exp(-18 * crack) * broken
    light = 0.08 * slab + 0.06 * ledge * broken + 0.04 * chip + 0.05 * beds - 0.07 * hollow
    light += 0.06 * noise(0.004, 0.2) + 0.05 * noise(0.2, 1.1) - 0.7 * gaps
    light -= 0.12 * np.tanh(noise(0.05, 1.6, 1 / 7) - 0.6).clip(0)
    rust = 0.5 + 0.5 * np.tanh(0.7 * noise(0.35, 1.5) + 0.4 * slab + 0.25 * beds)
    colour = np.array([0.5, 0.47, 0.44]) + rust[..., None] * [0.075, 0.01, -0.04]
    lichen = np.tanh(4 * (noise(0.03, 1.2) + 0.8 * noise(0.3, 2) - 1.9)).clip(0)[..., None]
    colour = (colour + 0.7 * lichen * ([0.62, 0.63, 0.52] - colour)) * np.exp(light)[..., None]
    down, right = (
        (np.roll(height, -1, axis) - np.roll(height, 1, axis)) * side / 2 for axis in (0, 1)
    )
    normal = np.dstack([-right, down, np.ones_like(down)])
    return {
        "colour": colour.clip(0, 1),
        "normal": 0.5 + 0.5 * normal / np.linalg.norm(normal, axis=-1, keepdims=True),
        "roughness": (0.78 + 0.04 * noise(0.1, 1) + 0.15 * gaps).clip(0, 1),
        "height": (height - height.min()) / np.ptp(height),
    }


def save_map(path, values):
    """Save floats from 0 to 1. Grey PNGs and TIFFs get 16 bits."""
    (path := Path(path)).parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".exr":
        import OpenEXR

        channels = {"RGB" if values.ndim == 3 else "Y": np.ascontiguousarray(values, np.float32)}
        with OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, channels) as file:
            return file.write(str(path))
    is_deep = values.ndim == 2 and path.suffix.lower() in (".png", ".tif")
    levels = np.rint(values * (65535 if is_deep else 255)).astype("u2" if is_deep else "u1")
    options = {"quality": 95} if path.suffix.lower() == ".jpg" else {}
    return Image.fromarray(levels).save(path, **options)


def write_rock_set(folder, side=1024, name="granite_cliff"):
    """Write the rock as Poly Haven packs a download, and return the folder. It shows about 5 m."""
    for kind, values in rock_maps(side).items():
        save_map(Path(folder, POLY_HAVEN[kind].format(name, max(side // 1024, 1))), values)
    return Path(folder)
