"""The list of layers in a recipe, and how it is read from plain data."""

from dataclasses import dataclass
from typing import Any

from ...core.entries import Entries, EntryError
from ...core.errors import OrogenError
from ...core.settings import Spec
from . import curves as courses
from . import filters, pin, river, road, settlements, sources, stamps, surfaces, waters, zone
from .layer import Layer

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
    "Places": (
        *(settlements.Pad, waters.Lake, waters.Waterfall, settlements.Village, road.Road),
        pin.Pin,
    ),
}
KINDS = {each.kind: each for group in GROUPS.values() for each in group}

_REMEDIES = {"heights": "Choose its object in Blender", "mask_paint": "Paint its mask in Blender"}
_KIND = Spec("choice", "", "", choices=tuple(KINDS))


@dataclass(frozen=True)
class Stack(Entries[Layer]):
    """Layers from the bottom up."""

    section, noun, entry_class, first_key = "layers", "layer", Layer, "kind"
    example = '{"kind": "ridged", "weight": 0.5}'

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.entries

    @classmethod
    def _class_of(cls, given: dict[str, Any]) -> tuple[type[Layer], str]:
        if "kind" not in given:
            raise OrogenError(f"It has no kind. Choose from: {', '.join(KINDS)}.")
        return KINDS[kind := _KIND.clean("kind", given.pop("kind"))], kind

    def _changed_data(self, entry: Layer, field: str, value: Any) -> dict[str, Any]:
        # Another kind starts from its own defaults.
        if field == "kind" and str(value).strip().lower() != entry.kind:
            return {field: value}
        return super()._changed_data(entry, field, value)

    def acting(self, after_erosion: bool) -> tuple[Layer, ...]:
        """Return the layers that are applied after erosion, or those applied before it."""
        return tuple(each for each in self.layers if each.acts(after_erosion))

    def check_complete(self) -> None:
        """Refuse a layer that lacks its file, lines or paint, and so would do nothing."""
        for index, layer, name in self.needed("file", "raster", "lines"):
            if not layer.mute and not getattr(layer, name):
                remedy = _REMEDIES.get(name, "Set it")
                lack = f"This {layer.kind} has no {name}. {remedy}, or mute the layer."
                raise EntryError(self.noun, index, name, lack)
