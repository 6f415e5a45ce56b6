"""Chooses the zones to voxelise: the user's boxes, the best cliffs, or the whole map."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from scipy import ndimage

from ..core import portable
from ..core.fields import Field
from ..core.grid import Grid, blur
from ..core.seeds import derive_seed
from ..core.stage import Arrays, Stage
from ..schema.play_tables import Table
from ..terrain.layers.layer import Layer, LayerInput
from ..terrain.layers.masks import mask_of
from ..terrain.layers.stage import LAYER_FILES, select_layers
from ..terrain.layers.zone import Caves
from .settings import CaveSettings

BOXES = Table(
    "work.cave_boxes", "x y half_x half_y turn depth_m seed origin", "The boxes of cave layers"
)
COVER, MASK = "work.cave_weight", "file.caves.mask"
# The depth of a box that has no lower limit.
_ENDLESS_M = 1e6
# A cliff's height is the rise within the first distance. Its score is capped at the second, and is
# 0 up to the third.
_CLIFF_M, _TALLEST_M, _LOWEST_M = 35, 90, 6


class Origin(IntEnum):
    """What asked for a box: a layer, the search for cliffs, or Whole World."""

    LAYER = 0
    CLIFF = 1
    WHOLE = 2


@dataclass(frozen=True)
class Zone:
    """A group of boxes whose bounds overlap, and which are carved as one volume."""

    # Records of `BOXES`.
    boxes: Any
    # West, south, east and north.
    bounds: np.ndarray

    @property
    def sides_m(self) -> np.ndarray:
        return self.bounds[2:] - self.bounds[:2]

    def inside_m(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the signed distance into the boxes at x + iy, and the depth that they reach."""
        inside_m, depth_m = np.full(places.shape, -np.inf), np.zeros(places.shape)
        for box in self.boxes:
            within = within_m(box, places)
            inside_m = np.maximum(inside_m, within)
            depth_m = np.maximum(depth_m, box.depth_m * (within > 0))
        return inside_m, depth_m


def within_m(box: Any, places: np.ndarray) -> np.ndarray:
    """Return the distance from x + iy to a box's nearest side, which is negative outside it."""
    own = portable.multiply(places - complex(box.x, box.y), portable.cis(-box.turn))
    return np.minimum(box.half_x - abs(own.real), box.half_y - abs(own.imag))


def merge_bounds(bounds: np.ndarray, gap_m: float) -> list[tuple[list[int], np.ndarray]]:
    """Merge rectangles into groups until the groups' bounding boxes are at least `gap_m` apart.

    `bounds` has rows of west, south, east and north. Return each group's row indices and bounds.
    """
    groups: list[tuple[list[int], np.ndarray]] = []
    for row, own in enumerate(bounds):
        members = [row]
        while near := [
            n
            for n, (_, other) in enumerate(groups)
            if (np.r_[other[:2] - own[2:], own[:2] - other[2:]] < gap_m).all()
        ]:
            rows, other = groups.pop(near[0])
            members = sorted(rows + members)
            own = np.r_[np.minimum(own, other)[:2], np.maximum(own, other)[2:]]
        groups.append((members, own))
    return groups


def has_cave_layers(recipe: Mapping[str, Any]) -> bool:
    return any(each["kind"] == Caves.kind and not each["mute"] for each in recipe["layers"])


def has_caves(recipe: Mapping[str, Any]) -> bool:
    return bool(recipe["caves.whole"] or recipe["caves.zones"] or has_cave_layers(recipe))


def _is_cave_box(layer: Layer) -> bool:
    return isinstance(layer, Caves) and not layer.mute and layer.weight > 0


def _boxes(layers: tuple[Caves, ...], grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    """Return a box for each cave layer, and a map of their weights if any is masked or partial."""
    rows = []
    found: dict[str, np.ndarray] = {}
    for layer in layers:
        x, y = grid.centre_m[:2] + np.array([layer.x_m, layer.y_m])
        sides_m = layer.radius_m, layer.radius_m * layer.stretch
        turn = np.radians(layer.turn_degrees)
        rows.append((x, y, *sides_m, turn, abs(layer.height_m), layer.seed % 2**24, Origin.LAYER))
        if layer.mask != "none" or layer.weight < 1:
            ground = LayerInput(
                grid, arrays["height"], derive_seed(seed, f"caves {layer.seed}"), arrays
            )
            share = layer.weight * (1 if layer.mask == "none" else mask_of(layer, ground))
            east, north = grid.axes_m()
            box = BOXES.records(np.array(rows[-1:], np.float32))[0]
            inside = within_m(box, east + 1j * north[:, None] + complex(*grid.centre_m[:2])) > 0
            found[COVER] = np.where(inside, np.float32(1) * share, found.get(COVER, np.float32(1)))
    return found | {BOXES.name: np.array(rows, np.float32)} if rows else {}


CAVE_BOXES = Stage(
    id="layers.cave_boxes",
    label="Cave layers",
    seed_key="layers",
    run=_boxes,
    settings=(select_layers(_is_cave_box),),
    reads=("height", LAYER_FILES),
    creates=(
        *BOXES.fields,
        Field(
            COVER,
            "A cave layer's weight times its mask within its box, and 1 elsewhere",
            dtype=np.float64,
        ),
    ),
    switch=has_cave_layers,
)


def _zone_scores(settings: CaveSettings, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Score each coarse sample as a zone's centre. The weights were set by eye.

    The score is the height of nearby cliffs, raised for streams, the sea and reachable ground.
    """
    coarse = grid.coarse()
    height = coarse.resample(arrays["height"])
    dry = height.clip(grid.base_m(height))
    side = 2 * max(round(_CLIFF_M / coarse.cell_m), 1) + 1
    rise_m = (ndimage.maximum_filter(dry, side) - dry) * (
        2 * _CLIFF_M / ((side - 1) * coarse.cell_m)
    )
    streams = portable.log(1 + coarse.resample(arrays["drainage"]) / np.float32(settings.size_m**2))
    score = rise_m.clip(max=_TALLEST_M) * (1 + 0.5 * streams.clip(max=3))
    score *= 1 + 12 * settings.waves * (dry > height)
    if "reachable" in arrays:
        score *= 0.2 + 2 * coarse.resample(arrays["reachable"].astype(np.float32))
    allowed = coarse.drape(arrays[MASK]) > 0.5 if MASK in arrays else True
    return allowed * blur(score * allowed * (rise_m > _LOWEST_M), settings.size_m / 5, coarse)


def _best_centres(
    settings: CaveSettings, grid: Grid, arrays: Arrays, taken: Any
) -> Iterator[complex]:
    """Yield the centres of the best zones as x + iy, clear of each other and the boxes `taken`."""
    score, half_m = _zone_scores(settings, grid, arrays), settings.size_m / 2
    x, y = grid.coarse().axes_m()
    spare_x, spare_y = (max(side / 2 - half_m, 0) for side in (grid.width_m, grid.length_m))
    places = x.clip(-spare_x, spare_x) + 1j * y.clip(-spare_y, spare_y)[:, None]
    places = places + complex(*grid.centre_m[:2])
    for box in taken:
        score[within_m(box, places) > -1.5 * half_m] = 0
    for _ in range(settings.zones):
        if score.max() < 0.05 * _LOWEST_M:
            return
        yield (best := places.flat[score.argmax()])
        score[np.maximum(abs((places - best).real), abs((places - best).imag)) < 2.1 * half_m] = 0


def plan_boxes(settings: CaveSettings, grid: Grid, arrays: Arrays) -> Any:
    """Return records of `BOXES`: the layers' boxes, and then those that the settings ask for."""
    rows = BOXES.read_rows(arrays)
    if settings.whole:
        x, y, _ = grid.centre_m
        found = BOXES.rows(x=x, y=y, half_x=x, half_y=y, depth_m=_ENDLESS_M, origin=Origin.WHOLE)
        rows = BOXES.read_rows(arrays, found)
    elif settings.zones:
        places = np.array(list(_best_centres(settings, grid, arrays, BOXES.read(arrays))), complex)
        sides = dict.fromkeys(("half_x", "half_y"), settings.size_m / 2)
        found = BOXES.rows(
            x=places.real,
            y=places.imag,
            **sides,
            depth_m=_ENDLESS_M,
            seed=-1 - np.arange(len(places)),
            origin=Origin.CLIFF,
        )
        rows = BOXES.read_rows(arrays, found)
    return BOXES.records(rows)


def plan_zones(boxes: Any, grid: Grid, margin_m: float) -> tuple[list[Zone], Any]:
    """Return zones that stay `margin_m` from the map's edges, and the boxes that lie in none."""
    cos, sin = abs(portable.cos(boxes.turn)), abs(portable.sin(boxes.turn))
    reach = np.c_[boxes.half_x * cos + boxes.half_y * sin, boxes.half_x * sin + boxes.half_y * cos]
    middles, far = np.c_[boxes.x, boxes.y], np.array([grid.width_m, grid.length_m]) - margin_m
    bounds = np.c_[np.maximum(middles - reach, margin_m), np.minimum(middles + reach, far)]
    on_map = (bounds[:, 2:] > bounds[:, :2]).all(axis=1)
    groups = merge_bounds(bounds[on_map], 0)
    return [Zone(boxes[on_map][own], around) for own, around in groups], boxes[~on_map]
