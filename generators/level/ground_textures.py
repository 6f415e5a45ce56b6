"""Tileable close-up textures of ground, from noise that is periodic by construction.

All constants were set by eye. A noise's name is its seed, so changing one changes the texture.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.spatial import KDTree

from ..algorithms.mesh.render_mesh import normalised
from ..core.seeds import derive_seed
from ..core.srgb import to_bytes

_SIDE = 512
_WARM = np.array([1.28, 1, 0.82])


class Pattern(NamedTuple):
    """A kind of ground's texture, apart from its colour. It repeats every `tile_m`."""

    tile_m: float
    # The logarithm of a factor on the layer's colour, indexed [y, x, channel].
    shade: np.ndarray
    # The height field behind the normal map, indexed [y, x].
    relief_m: np.ndarray


def _noise(name: str, longest: float, falloff: float = 1, stretch: complex = 1) -> np.ndarray:
    """Return periodic noise of standard deviation 1, by filtering white noise with an FFT.

        gain = f^2 / (1 + f^2)^(1 + falloff / 2),  f = cycles per tile * longest

    That damps wavelengths over `longest` tiles, which would show the repeats, and falls as
    f^-falloff for short ones. `stretch` elongates features by its modulus, along its angle.
    """
    white = np.random.default_rng(derive_seed(0, name)).standard_normal((_SIDE, _SIDE), np.float32)
    waves = (
        (fft.rfftfreq(_SIDE) + 1j * fft.fftfreq(_SIDE)[:, None]) * _SIDE * abs(stretch) / stretch
    )
    frequency = np.hypot(waves.real * abs(stretch), waves.imag) * longest
    noise = fft.irfft2(fft.rfft2(white) * (frequency**2 / (1 + frequency**2) ** (1 + falloff / 2)))
    return noise / noise.std()


def _worley(name: str, count: int, warp: float, tall: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """Return periodic Worley noise of `count` cells, with its domain warped by `warp` tiles.

    The first array is F2 - F1 in cell widths, which is 0 on a cell's edge. The second is a normally
    distributed value for each cell.
    """
    random = np.random.default_rng(derive_seed(0, name))
    places = np.moveaxis(np.mgrid[:_SIDE, :_SIDE], 0, -1) / _SIDE
    places += warp * np.stack([_noise(name + axis, 0.3, 2) for axis in "yx"], axis=-1)
    box = np.array([tall, 1])
    away, cell = KDTree(random.random((count, 2)) * box, boxsize=box).query(places * box, 2)
    cell_value = random.standard_normal(count)
    return np.diff(away)[..., 0] * (count / tall) ** 0.5, cell_value[cell[..., 0]]


def _shade(light: np.ndarray, warmth: np.ndarray) -> np.ndarray:
    """Return a `Pattern.shade` from the logarithm of a brightness and a shift toward red."""
    return light[..., None] + warmth[..., None] * np.log(_WARM)


def _grass() -> Pattern:
    turns = np.exp(1j * np.pi * np.arange(5) / 5)
    leaning = [_noise(f"blades {turn}", 0.006, 1, 5 * turn) for turn in turns]
    blades = np.max([each + 0.6 * _noise(f"lie {k}", 0.07, 3) for k, each in enumerate(leaning)], 0)
    tufts = _noise("tufts", 0.07, 1.6)
    shade = _shade(0.3 * blades + 0.13 * tufts, 0.4 * _noise("straw", 0.16, 1.2) + 0.2 * blades)
    return Pattern(5, shade, 0.003 * blades + 0.012 * tufts)


def _stony(name: str, count: int, threshold: float, colour: float) -> Pattern:
    """Return soil with a stone or leaf in each Voronoi cell whose value exceeds `threshold`."""
    edge, cell_value = _worley(name, count, 0.003)
    lump = np.tanh(6 * (edge - 0.12)).clip(0) * (cell_value > threshold)
    soil = _noise(f"{name} soil", 0.12, 1.1)
    light = 0.17 * soil + lump * (0.2 + 0.28 * np.sin(40 * cell_value))
    warmth = colour * (
        lump * (1 + np.cos(70 * cell_value)) + 0.5 * _noise(f"{name} moss", 0.15, 1.5)
    )
    return Pattern(5, _shade(light, warmth), 0.012 * lump + 0.007 * soil)


def _path() -> Pattern:
    """Trodden earth, with fine grit in it."""
    _, shade, relief_m = _stony("grit", 6000, 0.6, -0.1)
    wear = _noise("treads", 0.2, 2)
    return Pattern(4, 0.55 * shade + _shade(0.05 * wear, 0.08 * wear), 0.4 * relief_m)


def _sand() -> Pattern:
    y, x = np.mgrid[:_SIDE, :_SIDE] / _SIDE
    ripples = np.sin(2 * np.pi * (17 * x + 9 * y) + 2.6 * _noise("bends", 0.25, 4))
    ripples *= 0.6 + 0.4 * np.tanh(_noise("calm", 0.3, 3))
    grains, drifts = _noise("grains", 0.01, 0.3), _noise("drifts", 0.15, 1.5)
    shade = _shade(0.045 * grains + 0.03 * drifts + 0.035 * ripples, 0.06 * drifts)
    return Pattern(6, shade, 0.011 * ripples + 0.0004 * grains)


def _rock() -> Pattern:
    (joints, block), (cracks, chip) = (
        _worley("blocks", 50, 0.012, 1.7),
        _worley("chips", 600, 0.008),
    )
    crags, wear = _noise("crags", 0.2, 1.7), _noise("wear", 0.12, 2)
    open_joint = np.exp(-14 * joints) * (0.55 + 0.45 * np.tanh(1.5 * wear))
    open_crack = np.exp(-9 * cracks) * np.tanh(-wear).clip(0)
    light = 0.1 * block + 0.07 * chip + 0.12 * _noise("stains", 0.15, 1) - open_joint
    relief = 0.11 * crags + 0.5 * joints * (1 + 0.4 * block) + 0.07 * cracks + 0.015 * chip
    return Pattern(28, _shade(light - 0.4 * open_crack, 0.13 * (crags + np.sin(9 * block))), relief)


def _snow() -> Pattern:
    drifts = _noise("sastrugi", 0.08, 2.4, 2.5 + 1j)
    return Pattern(14, _shade(0.012 * drifts, 0.015 * drifts), 0.025 * drifts)


_PATTERNS: dict[str, Callable[[], Pattern]] = {
    "grass": _grass,
    "forest_floor": lambda: _stony("leaves", 5000, -0.1, 0.8),
    "earth": lambda: _stony("pebbles", 3000, 0.9, -0.15),
    "path": _path,
    "sand": _sand,
    "rock": _rock,
    "snow": _snow,
    "plain": lambda: Pattern(10, np.zeros((4, 4, 3)), np.zeros((4, 4))),
}


@cache
def pattern(kind: str) -> Pattern:
    """Return the pattern of a kind of ground, such as grass or rock."""
    return _PATTERNS[kind]()


def albedo(kind: str, colour: np.ndarray) -> np.ndarray:
    """Return sRGB bytes whose linear mean is `colour`, as the ground shows from afar."""
    factor = np.exp(pattern(kind).shade)
    return to_bytes(factor * (colour / factor.mean(axis=(0, 1))))


def normal_map(kind: str) -> np.ndarray:
    """Return a tangent-space normal map as bytes, from central differences of the relief."""
    tile_m, _, relief_m = pattern(kind)
    north, east = (
        (np.roll(relief_m, 1, axis) - np.roll(relief_m, -1, axis)) * len(relief_m) / (2 * tile_m)
        for axis in (0, 1)
    )
    return normal_bytes(normalised(np.stack([east, north, np.ones_like(east)], axis=-1)))


def normal_bytes(normals: np.ndarray) -> np.ndarray:
    """Encode the components of unit vectors, from -1 to 1, as bytes."""
    return (normals * 127.5 + 128).astype(np.uint8)


def grain() -> np.ndarray:
    """Return a tileable detail texture around mid-grey, for the shader of mesh land."""
    return (128 + 17 * _noise("grain", 0.14, 1.15)).clip(0, 255).astype(np.uint8)
