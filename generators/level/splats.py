"""Fits up to eight layers of ground to a world's colours, and finds each one's weight.

Snow, rock, paths and soil take their shares from the world. Within each, a few colours are chosen
whose blends come closest to all of its colours.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.optimize import nnls

from ..core.srgb import parse, to_linear
from ..schema.ground import GroundClass
from ..views.land import has_surfaces
from ..views.waters import palette_of
from .level import Level

MOST_LAYERS = 8
_ROCKS = 2
# Colours are told apart by their highest bits.
_BITS = 6
_FITTED_COLOURS = 600
_ROUNDS = 3
# Favours layers that are near a colour over a blend of distant ones (Wang et al. 2010).
_LOCALITY = 0.05
# A layer that is closer than this to another, as the eye sees it, adds nothing.
_DISTINCT = 0.015
# How much the sea bed counts against dry land.
_SUNKEN = 0.05


@dataclass(frozen=True)
class GroundLayer:
    name: str
    # Its pattern, such as grass or rock.
    kind: str
    colour: np.ndarray


@dataclass(frozen=True)
class _Family:
    share: np.ndarray
    # Each sample's row in `weights`.
    index: np.ndarray
    weights: np.ndarray
    colours: np.ndarray


def _seen(colours: np.ndarray) -> np.ndarray:
    return np.sqrt(colours)


def _blends(colours: np.ndarray, layers: np.ndarray) -> np.ndarray:
    """Return the weights of the layers that make each colour."""
    weights, firm = np.empty((len(colours), len(layers))), np.full((1, len(layers)), 10.0)
    wanted = np.r_[np.zeros(3 + len(layers)), 10]
    for row, colour in zip(weights, colours, strict=True):
        away = (layers - colour) / (2 * _seen(colour + 0.01))
        apart = np.diag(_LOCALITY * np.linalg.norm(away, axis=1) + 1e-4)
        row[:] = nnls(np.vstack([away.T, apart, firm]), wanted)[0]
    return weights / weights.sum(axis=1, keepdims=True)


def _layer_colours(colours: np.ndarray, amounts: np.ndarray, most: int) -> np.ndarray:
    # A rare colour, such as a patch painted by hand, must not be outvoted.
    say = np.sqrt(amounts)
    chosen = [int(say.argmax())]
    while len(chosen) < most:
        gaps = np.linalg.norm(_seen(colours)[:, None] - _seen(colours[chosen]), axis=2).min(axis=1)
        if gaps.max() < _DISTINCT:
            break
        chosen.append(int((gaps**2 * say).argmax()))
    some = np.union1d(chosen, np.argsort(-amounts)[:_FITTED_COLOURS])
    layers, colours, say = colours[chosen], colours[some], say[some] / say[some].sum()
    for _ in range(_ROUNDS):
        weights = _blends(colours, layers)
        # Each is held near where it is, or it would run off to cover the last few colours.
        weighted, hold = weights.T * say, np.diag(0.05 * (say @ weights) + 1e-9)
        found = np.linalg.solve(weighted @ weights + hold, weighted @ colours + hold @ layers)
        layers = found.clip(0.002, 1)
    return layers


def _family(image: np.ndarray, share: np.ndarray, regard: np.ndarray, most: int) -> _Family:
    red, green, blue = (image[..., channel] >> (8 - _BITS) for channel in range(3))
    keys = (red.astype(np.int32) << 2 * _BITS) | (green.astype(np.int32) << _BITS) | blue
    amounts = np.bincount(keys.ravel(), (share * regard).ravel(), 2 ** (3 * _BITS))
    used = np.flatnonzero(amounts)
    parts = used[:, None] >> np.array([2 * _BITS, _BITS, 0]) & (2**_BITS - 1)
    colours = to_linear((2 * parts + 1) << (7 - _BITS))[:, :3].astype(float)
    layers, rows = _layer_colours(colours, amounts[used], most), np.zeros(len(amounts), np.int32)
    rows[used] = np.arange(len(used))
    return _Family(share, rows[keys], _blends(colours, layers).astype(np.float32), layers)


def _soil_kinds(level: Level, soil: _Family) -> list[str]:
    """Name each layer by what most of its ground is."""
    arrays, some = level.world.arrays, np.s_[:: level.grid.resolution // 256 + 1]
    band, forest, moisture = (arrays[name][some, some] for name in ("band", "forest", "moisture"))
    kind = np.select(
        [band <= GroundClass.SAND, forest > 0.5, moisture < 0.15], [0, 1, 2], 3
    ).ravel()
    weights = soil.weights[soil.index[some, some].ravel()] * soil.share[some, some].reshape(-1, 1)
    names = ("sand", "forest_floor", "earth", "grass")
    return [names[np.bincount(kind, each**2).argmax()] for each in weights.T]


def _path_colour(image: np.ndarray, cover: np.ndarray, paint: np.ndarray) -> np.ndarray:
    bare = image[cover > 0.95]
    colour = np.median(bare, axis=0).astype(np.uint8) if len(bare) else paint
    return np.broadcast_to(colour, image.shape)


def _beside(image: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Give what is hidden the nearest colour that is not."""
    nearest = ndimage.distance_transform_edt(hidden, return_distances=False, return_indices=True)
    return image[tuple(nearest)]


class Splats:
    def __init__(self, level: Level) -> None:
        arrays, palette = level.world.arrays, palette_of(level.world)
        regard = np.where(arrays["water_depth"] > 0, np.float32(_SUNKEN), np.float32(1))
        image, left = level.colour, np.ones(level.grid.shape, np.float32)
        families: list[tuple[list[str], _Family]] = []
        if has_surfaces(level.world):
            image, ice = arrays["surface.soil"], np.broadcast_to(parse(palette.ice), image.shape)
            for kind, colours, most in (
                ("snow", ice, 1),
                ("rock", arrays["surface.stone"], _ROCKS),
            ):
                share = left * arrays[kind].clip(0, 1)
                if share.any():
                    family, left = _family(colours, share, regard, most), left - share
                    families.append(([kind] * len(family.colours), family))
        if "path" in arrays and (share := left * arrays["path"]).any():
            # Paths have a layer of their own, however little of the land they cover.
            colours = _path_colour(arrays["surface.soil"], arrays["path"], parse(palette.path))
            image, left = _beside(image, arrays["path"] > 0), left - share
            families.append((["path"], _family(colours, share, regard, 1)))
        if left.any():
            soil = _family(image, left, regard, MOST_LAYERS - sum(len(k) for k, _ in families))
            kinds = ["plain"] * len(soil.colours) if level.facets else _soil_kinds(level, soil)
            families.append((kinds, soil))
        self._families = [family for _, family in reversed(families)]
        self.layers: list[GroundLayer] = []
        for kinds, family in reversed(families):
            for kind, colour in zip(kinds, family.colours, strict=True):
                number = 1 + sum(each.kind == kind for each in self.layers)
                self.layers.append(GroundLayer(f"{kind}_{number}", kind, colour))

    def weights(self, samples: tuple[slice, slice]) -> np.ndarray:
        """Return the weights over part of the map, indexed [y, x, layer]."""
        parts = (e.weights[e.index[samples]] * e.share[samples][..., None] for e in self._families)
        return np.concatenate(list(parts), axis=-1)
