"""Fits up to eight terrain layers to a world's colours, and finds their splat map weights.

The world gives each sample's shares of snow, rock, path and soil. For each of these groups, a few
layer colours are fitted whose blends come closest to all of the group's colours. Colours are linear
RGB. The constants were set by eye.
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
# Colours are quantised to this many bits a channel.
_BITS = 6
# The fit uses this many of the commonest colours, for this many iterations.
_FITTED_COLOURS = 600
_ROUNDS = 3
# Favours layers that are near a colour over a blend of distant ones (Wang et al. 2010).
_LOCALITY = 0.05
# No layer is added for a colour within this perceptual distance of another layer.
_MIN_COLOUR_DISTANCE = 0.015
# The weight of an underwater sample in the fit, against 1 for dry land.
_UNDERWATER_WEIGHT = 0.05


@dataclass(frozen=True)
class GroundLayer:
    """A terrain layer: a tileable pattern, tinted to a mean colour in linear RGB."""

    name: str
    # Its pattern, such as grass or rock.
    kind: str
    colour: np.ndarray


@dataclass(frozen=True)
class _LayerGroup:
    """The layers that were fitted to one of snow, rock, path and soil."""

    # How much of each sample the group covers, from 0 to 1.
    share: np.ndarray
    # Each sample's row in `weights`.
    index: np.ndarray
    # Indexed [quantised colour, layer].
    weights: np.ndarray
    colours: np.ndarray


def _perceptual(colours: np.ndarray) -> np.ndarray:
    """Return roughly perceptual values, with a gamma of 2."""
    return np.sqrt(colours)


def _blend_weights(colours: np.ndarray, layers: np.ndarray) -> np.ndarray:
    """Return the layers' weights w for each colour c, by non-negative least squares.

        minimise |sum w_i d_i|^2 + sum (w_i (_LOCALITY |d_i| + 1e-4))^2 + 100 (sum w_i - 1)^2
        d_i = (layer_i - c) / (2 sqrt(c + 0.01))

    d_i is the perceptual difference to first order. Each row is then normalised to sum to 1.
    """
    weights, sum_to_one = np.empty((len(colours), len(layers))), np.full((1, len(layers)), 10.0)
    wanted = np.r_[np.zeros(3 + len(layers)), 10]
    for row, colour in zip(weights, colours, strict=True):
        differences = (layers - colour) / (2 * _perceptual(colour + 0.01))
        locality = np.diag(_LOCALITY * np.linalg.norm(differences, axis=1) + 1e-4)
        row[:] = nnls(np.vstack([differences.T, locality, sum_to_one]), wanted)[0]
    return weights / weights.sum(axis=1, keepdims=True)


def _layer_colours(colours: np.ndarray, amounts: np.ndarray, most: int) -> np.ndarray:
    """Return up to `most` layer colours for `colours`, which cover `amounts` of the map.

    Weighted farthest-point sampling picks the first guess. Alternating least squares refines it.
    """
    # The square root keeps a rare colour, such as a hand-painted patch, from being ignored.
    importance = np.sqrt(amounts)
    chosen = [int(importance.argmax())]
    while len(chosen) < most:
        differences = _perceptual(colours)[:, None] - _perceptual(colours[chosen])
        gaps = np.linalg.norm(differences, axis=2).min(axis=1)
        if gaps.max() < _MIN_COLOUR_DISTANCE:
            break
        chosen.append(int((gaps**2 * importance).argmax()))
    some = np.union1d(chosen, np.argsort(-amounts)[:_FITTED_COLOURS])
    layers, colours = colours[chosen], colours[some]
    importance = importance[some] / importance[some].sum()
    for _ in range(_ROUNDS):
        weights = _blend_weights(colours, layers)
        # Damping keeps a layer from drifting to an extreme to fit a few outlying colours.
        weighted, damping = weights.T * importance, np.diag(0.05 * (importance @ weights) + 1e-9)
        found = np.linalg.solve(weighted @ weights + damping, weighted @ colours + damping @ layers)
        layers = found.clip(0.002, 1)
    return layers


def _fit_group(
    image: np.ndarray, share: np.ndarray, importance: np.ndarray, most: int
) -> _LayerGroup:
    """Fit up to `most` layers to an sRGB image, weighting samples by `share * importance`."""
    red, green, blue = (image[..., channel] >> (8 - _BITS) for channel in range(3))
    keys = (red.astype(np.int32) << 2 * _BITS) | (green.astype(np.int32) << _BITS) | blue
    amounts = np.bincount(keys.ravel(), (share * importance).ravel(), 2 ** (3 * _BITS))
    used = np.flatnonzero(amounts)
    parts = used[:, None] >> np.array([2 * _BITS, _BITS, 0]) & (2**_BITS - 1)
    colours = to_linear((2 * parts + 1) << (7 - _BITS))[:, :3].astype(float)
    layers, rows = _layer_colours(colours, amounts[used], most), np.zeros(len(amounts), np.int32)
    rows[used] = np.arange(len(used))
    return _LayerGroup(
        share, rows[keys], _blend_weights(colours, layers).astype(np.float32), layers
    )


def _soil_kinds(level: Level, soil: _LayerGroup) -> list[str]:
    """Choose each soil layer's pattern from the kind of ground that it mostly covers."""
    arrays, some = level.world.arrays, np.s_[:: level.grid.resolution // 256 + 1]
    band, forest, moisture = (arrays[name][some, some] for name in ("band", "forest", "moisture"))
    kind = np.select(
        [band <= GroundClass.SAND, forest > 0.5, moisture < 0.15], [0, 1, 2], 3
    ).ravel()
    weights = soil.weights[soil.index[some, some].ravel()] * soil.share[some, some].reshape(-1, 1)
    names = ("sand", "forest_floor", "earth", "grass")
    return [names[np.bincount(kind, each**2).argmax()] for each in weights.T]


def _path_colour(image: np.ndarray, cover: np.ndarray, paint: np.ndarray) -> np.ndarray:
    """Return an image of one colour: the median on fully covered paths, or else `paint`."""
    bare = image[cover > 0.95]
    colour = np.median(bare, axis=0).astype(np.uint8) if len(bare) else paint
    return np.broadcast_to(colour, image.shape)


def _fill_from_nearest(image: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Replace each hidden pixel with the nearest one that is not hidden."""
    nearest = ndimage.distance_transform_edt(hidden, return_distances=False, return_indices=True)
    return image[tuple(nearest)]


class Splats:
    """A level's terrain `layers`, and their weights."""

    def __init__(self, level: Level) -> None:
        arrays, palette = level.world.arrays, palette_of(level.world)
        importance = np.where(
            arrays["water_depth"] > 0, np.float32(_UNDERWATER_WEIGHT), np.float32(1)
        )
        image, left = level.colour, np.ones(level.grid.shape, np.float32)
        groups: list[tuple[list[str], _LayerGroup]] = []
        if has_surfaces(level.world):
            image, ice = arrays["surface.soil"], np.broadcast_to(parse(palette.ice), image.shape)
            for kind, colours, most in (
                ("snow", ice, 1),
                ("rock", arrays["surface.stone"], _ROCKS),
            ):
                share = left * arrays[kind].clip(0, 1)
                if share.any():
                    group, left = _fit_group(colours, share, importance, most), left - share
                    groups.append(([kind] * len(group.colours), group))
        if "path" in arrays and (share := left * arrays["path"]).any():
            # Paths have a layer of their own, however little of the land they cover.
            colours = _path_colour(arrays["surface.soil"], arrays["path"], parse(palette.path))
            image, left = _fill_from_nearest(image, arrays["path"] > 0), left - share
            groups.append((["path"], _fit_group(colours, share, importance, 1)))
        if left.any():
            soil = _fit_group(image, left, importance, MOST_LAYERS - sum(len(k) for k, _ in groups))
            kinds = ["plain"] * len(soil.colours) if level.facets else _soil_kinds(level, soil)
            groups.append((kinds, soil))
        self._groups = [group for _, group in reversed(groups)]
        self.layers: list[GroundLayer] = []
        for kinds, group in reversed(groups):
            for kind, colour in zip(kinds, group.colours, strict=True):
                number = 1 + sum(each.kind == kind for each in self.layers)
                self.layers.append(GroundLayer(f"{kind}_{number}", kind, colour))

    def weights(self, samples: tuple[slice, slice]) -> np.ndarray:
        """Return the weights over part of the map, indexed [y, x, layer]."""
        parts = (e.weights[e.index[samples]] * e.share[samples][..., None] for e in self._groups)
        return np.concatenate(list(parts), axis=-1)
