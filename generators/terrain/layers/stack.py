"""The list of layers in a recipe, and how it is read from plain data."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...core.errors import OrogenError, unknown_name_error
from ...core.settings import Kind, Settings, Spec
from . import curves as courses
from . import filters, river, sources, stamps, surfaces, zone
from .layer import Layer

MOST_LAYERS = 1000
GROUPS: dict[str, tuple[type[Layer], ...]] = {
    "Sources": (
        *(sources.White, sources.Perlin, sources.Simplex, sources.Ridged, sources.Billow),
        *(sources.Warp, sources.Voronoi, surfaces.Image),
    ),
    "Filters": (
        *(filters.Smooth, filters.Stretch, filters.Terraces, filters.Lumps, filters.HeightCurve),
        filters.Clamp,
    ),
    "Brushes and stamps": (
        *(stamps.Brush, stamps.Mountain, stamps.Crater, stamps.Volcano, stamps.Plateau),
        zone.Caves,
    ),
    "Curves and meshes": (
        *(courses.Ridge, courses.Valley, river.River, surfaces.Mesh, surfaces.Sculpt),
    ),
}
KINDS = {each.kind: each for group in GROUPS.values() for each in group}

_REMEDIES = {"heights": "Choose its object in Blender", "mask_paint": "Paint its mask in Blender"}


class LayerError(OrogenError):
    """A mistake in the layer at `index`, and in its `field` if that is known."""

    def __init__(self, index: int, field: str, cause: object) -> None:
        super().__init__(f"Layer {index + 1}: {cause}")
        self.index, self.field = index, field


def as_data(layer: Layer) -> dict[str, Any]:
    """Return the layer as the mapping that a recipe stores."""
    return {"kind": layer.kind, **{name: getattr(layer, name) for name in layer.specs()}}


def _read(index: int, data: Any) -> Layer:
    field = "kind"
    try:
        if not isinstance(data, Mapping):
            raise OrogenError('A layer is an object, such as {"kind": "ridged", "weight": 0.5}.')
        given = {str(name).strip().lower(): value for name, value in data.items()}
        if "kind" not in given:
            raise OrogenError(f"It has no kind. Choose from: {', '.join(KINDS)}.")
        kind = KINDS[Spec("choice", "", "", choices=tuple(KINDS)).clean("kind", given.pop("kind"))]
        specs = kind.specs()
        for field, value in given.items():
            if field not in specs:
                raise unknown_name_error(f"{kind.kind} setting", field, specs)
            given[field] = specs[field].clean(field, value)
        return kind(**given)
    except OrogenError as error:
        raise LayerError(index, field, error) from None


@dataclass(frozen=True)
class Stack(Settings):
    """Layers from the bottom up."""

    section = "layers"

    layers: tuple[Layer, ...] = ()

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {}

    @staticmethod
    def read(data: Any) -> "Stack":
        """Return the stack for a list of mappings, or for its JSON."""
        try:
            data = json.loads(data) if isinstance(data, str) else data
        except (ValueError, RecursionError):
            data = None
        if not isinstance(data, list | tuple):
            raise OrogenError('layers must be a list in JSON, such as [{"kind": "ridged"}].')
        if len(data) > MOST_LAYERS:
            raise OrogenError(f"There are {len(data)} layers, and at most {MOST_LAYERS} may be.")
        return Stack(tuple(_read(*each) for each in enumerate(data)))

    def changed(self, path: str, value: Any) -> "Stack":
        """Change one setting, such as `2.weight`. A `kind` for the next number adds a layer."""
        which, _, field = path.rpartition(".")
        count, names = len(self.layers), [layer.name.lower() for layer in self.layers]
        places = {str(number + 1): number for number in range(count + (field == "kind"))}
        if (
            index := places.get(which, names.index(which) if which and which in names else None)
        ) is None:
            raise OrogenError(
                f"layers.{path} names no layer, of {count}. Use layers.NUMBER.SETTING, counted from"
                f" 1, and layers.{count + 1}.kind to add one."
            )
        data = {} if field == "kind" else as_data(self.layers[index])
        layer = _read(index, {**data, field: value})
        if index < count and layer.kind == self.layers[index].kind and field == "kind":
            return self
        return Stack((*self.layers[:index], layer, *self.layers[index + 1 :]))

    def acting(self, after_erosion: bool) -> tuple[Layer, ...]:
        """Return the layers that are applied after erosion, or those applied before it."""
        return tuple(each for each in self.layers if each.acts(after_erosion))

    def _needed(self, *kinds: Kind) -> Iterator[tuple[int, Layer, str]]:
        """Yield the index, layer and name of each setting of these kinds that is in effect."""
        for index, layer in enumerate(self.layers):
            for name, spec in layer.specs().items():
                if spec.kind in kinds and spec.matters(partial(getattr, layer)):
                    yield index, layer, name

    def check_complete(self) -> None:
        """Refuse a layer that lacks its file, lines or paint, and so would do nothing."""
        for index, layer, name in self._needed("file", "raster", "lines"):
            if not layer.mute and not getattr(layer, name):
                remedy = _REMEDIES.get(name, "Set it")
                lack = f"This {layer.kind} has no {name}. {remedy}, or mute the layer."
                raise LayerError(index, name, lack)

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield the key and the path of each file that is named."""
        for index, layer, name in self._needed("file"):
            if path := getattr(layer, name):
                yield f"layers.{index + 1}.{name}", path
