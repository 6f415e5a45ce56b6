"""Fits up to eight terrain layers to a world's colours, and finds their splat map weights.

The world gives each sample's shares of snow, rock, path and soil. For each of these groups, a few
layer colours are fitted whose blends come closest to all of the group's colours. Each of the
recipe's materials is one more layer, and leaves room for one fewer of those. Colours are linear
RGB. The constants were set by eye.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.optimize import nnls

from ..core.lazy_maps import Map, Samples, bands, filtered
from ..core.srgb import parse, to_linear
from ..schema.ground import GroundClass
from ..views.land import has_surfaces
from ..views.materials import LEFT, LEFT_GROUNDS, SEEN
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
# On a large map, the soil at a path's fringe is looked for this many samples away.
_FILL_REACH = 8
# The weights of materials are bytes, whose rounding can leave this much of a sample over.
_ROUNDING = 0.02


@dataclass(frozen=True)
class GroundLayer:
    """A terrain layer: a tileable pattern, tinted to a mean colour in linear RGB."""

    name: str
    # Its pattern, such as grass or rock.
    kind: str
    colour: np.ndarray
    # The key of the recipe's material that it stands for, if any.
    material: str = ""


@dataclass(frozen=True)
class _LayerGroup:
    """The layers that were fitted to one of snow, rock, path and soil."""

    # Each quantised colour's row in `weights`.
    index: np.ndarray
    # Indexed [row, layer].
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


def _quantised(image: np.ndarray) -> np.ndarray:
    """Return the number of each sRGB colour, after rounding to `_BITS`."""
    red, green, blue = (image[..., channel] >> (8 - _BITS) for channel in range(3))
    return (red.astype(np.int32) << 2 * _BITS) | (green.astype(np.int32) << _BITS) | blue


def _fit_group(amounts: np.ndarray, most: int) -> _LayerGroup:
    """Fit up to `most` layers to a histogram of quantised colours."""
    used = np.flatnonzero(amounts)
    parts = used[:, None] >> np.array([2 * _BITS, _BITS, 0]) & (2**_BITS - 1)
    colours = to_linear((2 * parts + 1) << (7 - _BITS))[:, :3].astype(float)
    layers, rows = _layer_colours(colours, amounts[used], most), np.zeros(len(amounts), np.int32)
    rows[used] = np.arange(len(used))
    return _LayerGroup(rows, _blend_weights(colours, layers).astype(np.float32), layers)


def _path_colour(image: Map, cover: Map, paint: np.ndarray) -> np.ndarray:
    """Return the median colour on fully covered paths, or else `paint`."""
    bare = np.vstack([image[band][cover[band] > 0.95] for band in bands(cover.shape)])
    return np.median(bare, axis=0).astype(np.uint8) if len(bare) else paint


def _under_paths(image: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """Replace each pixel that a path touches with the nearest one that none does."""
    if not (hidden := cover > 0).any() or hidden.all():
        return image
    nearest = ndimage.distance_transform_edt(hidden, return_distances=False, return_indices=True)
    return image[tuple(nearest)]


class Splats:
    """A level's terrain `layers`, and their weights."""

    def __init__(self, level: Level) -> None:
        arrays, palette = level.world.arrays, palette_of(level.world)
        # From the top down: each cover's map, and its colours as a map or as one colour.
        self._covers: dict[str, tuple[Map, Map]] = {}
        self._soil = level.colour
        if has_surfaces(level.world):
            self._soil = arrays["surface.soil"]
            self._covers["snow"] = arrays["snow"], parse(palette.ice)
            self._covers["rock"] = arrays["rock"], arrays["surface.stone"]
        if "path" in arrays and (paths := arrays["path"]).any():
            # Paths have a layer of their own, however little of the land they cover.
            colour = _path_colour(arrays["surface.soil"], paths, parse(palette.path))
            self._covers["path"] = paths, colour
            self._soil = filtered(_under_paths, _FILL_REACH, self._soil, paths)
        entries = level.world.recipe.section("materials").active()
        self._materials = {key: e for key in entries if (e := arrays[f"{SEEN}.{key}"]).any()}
        self._left = arrays.get(LEFT)
        self._groups: dict[str, _LayerGroup] = {}
        room = MOST_LAYERS - len(self._materials)
        for name, amounts in self._histograms(arrays["water_depth"]).items():
            if amounts.any():
                left = room - sum(len(each.colours) for each in self._groups.values())
                most = {"rock": min(_ROCKS, left - 2), "soil": left}.get(name, 1)
                self._groups[name] = _fit_group(amounts, max(most, 1))
        self.layers: list[GroundLayer] = []
        for name, group in reversed(self._groups.items()):
            kinds = self._soil_kinds(level) if name == "soil" else [name] * len(group.colours)
            for kind, colour in zip(kinds, group.colours, strict=True):
                number = 1 + sum(each.kind == kind for each in self.layers)
                self.layers.append(GroundLayer(f"{kind}_{number}", kind, colour))
        for key in self._materials:
            colour = to_linear(level.world.material_files.colour_of(key, entries[key]))[:3]
            kind = "plain" if level.facets else "path"
            self.layers.append(GroundLayer(f"material_{key}", kind, colour, key))

    def _material_weights(self, samples: Samples) -> list[np.ndarray]:
        return [each[samples] / np.float32(255) for each in self._materials.values()]

    def _shares(self, samples: Samples) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Yield each group's name, its quantised colours, and how much of each sample it covers."""
        soil = self._soil[samples]
        left = np.ones(soil.shape[:2], np.float32)
        for name, (cover, colours) in self._covers.items():
            if self._left is None:
                share = left * cover[samples].clip(0, 1)
            else:
                ground = LEFT_GROUNDS.index("road" if name == "path" else name)
                share = self._left[samples][..., ground] / np.float32(255)
            keys = _quantised(colours if len(colours.shape) == 1 else colours[samples])
            yield name, np.broadcast_to(keys, share.shape), share
            left = left - share
        if self._left is not None:
            left = left - sum(self._material_weights(samples))
            left[left < _ROUNDING] = 0
        yield "soil", _quantised(soil), left

    def _histograms(self, depth: Map) -> dict[str, np.ndarray]:
        """Return how much of the map each group covers in each quantised colour."""
        found: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2 ** (3 * _BITS)))
        for band in bands(depth.shape):
            importance = np.where(depth[band] > 0, np.float32(_UNDERWATER_WEIGHT), np.float32(1))
            for name, keys, share in self._shares(band):
                some = share != 0
                found[name] += np.bincount(keys[some], (share * importance)[some], len(found[name]))
        return found

    def _soil_kinds(self, level: Level) -> list[str]:
        """Choose each soil layer's pattern from the kind of ground that it mostly covers."""
        soil, step = self._groups["soil"], level.grid.resolution // 256 + 1
        if level.facets:
            return ["plain"] * len(soil.colours)
        some, arrays = np.s_[::step, ::step], level.world.arrays
        band, forest, moisture = (arrays[name][some] for name in ("band", "forest", "moisture"))
        kinds = band <= GroundClass.SAND, band == GroundClass.ICE, forest > 0.5, moisture < 0.15
        kind = np.select(kinds, [0, 4, 1, 2], 3)
        *_, (_, keys, share) = self._shares(some)
        weights = soil.weights[soil.index[keys.ravel()]] * share.reshape(-1, 1)
        names = ("sand", "forest_floor", "earth", "grass", "snow")
        return [names[np.bincount(kind.ravel(), each**2).argmax()] for each in weights.T]

    def weights(self, samples: Samples) -> np.ndarray:
        """Return the weights over part of the map, indexed [y, x, layer]."""
        parts = [
            group.weights[group.index[keys]] * share[..., None]
            for name, keys, share in self._shares(samples)
            if (group := self._groups.get(name))
        ]
        materials = (each[..., None] for each in self._material_weights(samples))
        return np.concatenate([*parts[::-1], *materials], axis=-1)
