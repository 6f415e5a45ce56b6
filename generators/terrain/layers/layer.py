"""The base class of layers: a weight, a blend mode, a mask, and an order relative to erosion."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ...core.entries import Entry
from ...core.grid import Grid
from ...core.settings import Settings, choice, degrees, integer, metres, number, setting
from ...core.stage import Arrays

BLENDS = ("add", "subtract", "multiply", "set", "elevate", "lower")
HIGHEST_M = 20_000


@dataclass(frozen=True)
class LayerInput:
    """A layer's inputs: the heights in metres from the layers below, its seed, and loaded files."""

    grid: Grid
    height: np.ndarray
    seed: int
    files: Arrays


@dataclass(frozen=True)
class Patch:
    """A layer's output: heights in metres over a window of the map, before blending."""

    heights: np.ndarray
    # Opacity, from 0 to 1.
    cover: np.ndarray | float = 1.0
    # The index of the part of the map that `heights` and `cover` describe.
    window: Any = np.s_[:, :]
    # For the blend `multiply`: the heights that map to factors 0 and 1. By default, their range.
    span: tuple[float, float] | None = None
    # Springs: x and y in metres from the south-west corner, and discharge in m³ a year.
    springs: tuple[tuple[float, float, float], ...] = ()


def height_setting(default: float, label: str, help: str, **details: Any) -> Any:
    """Declare a setting for a vertical distance in metres."""
    return metres(default, -HIGHEST_M, HIGHEST_M, label, help, **details)


def width_setting(default: float, label: str, help: str, **details: Any) -> Any:
    """Declare a setting for a horizontal distance in metres."""
    return metres(default, 0.01, 1e6, label, help, across=True, **details)


def _only_for_mask(mask: str) -> dict[str, Any]:
    return {"only_if": (("mask", mask),)}


@dataclass(frozen=True)
class Layer(Entry):
    """One entry of the stack. A subclass sets `kind` and implements `lay`."""

    # The layer's name in a recipe.
    kind: ClassVar[str]
    # Whether the user places it by hand. Such a layer survives a change of preset.
    handmade: ClassVar[bool] = False
    # With `erosion` set to light: how well it resists being cut into valleys, from 0 to 1.
    shape_retention: ClassVar[float] = 1
    # Which of the settings below have an effect on this kind, if not all.
    uses: ClassVar[tuple[str, ...] | None] = None

    name: str = setting("text", "", "Name", "Tells the layer from others of its kind")
    mute: bool = setting("switch", False, "Mute", "Leave the layer out")
    weight: float = number(1, 0, 1, "Weight", "How much of the layer's change is made")
    blend: str = choice(BLENDS, "Blend", "How the layer's heights meet those under it")
    erosion: str = choice(
        ("full", "light", "none"),
        "Erosion",
        "Full: the whole map erodes anew. Light: it is weathered in place. None: it stays as it is",
    )
    seed: int = integer(0, 0, 2**31 - 1, "Seed", "Another pattern for this layer alone")
    mask: str = choice(
        ("none", "height", "slope", "noise", "image", "attribute"), "Mask", "Where the layer acts"
    )
    mask_low_m: float = height_setting(
        100, "From", "The lowest land that it acts on", **_only_for_mask("height")
    )
    mask_high_m: float = height_setting(
        9000, "To", "The highest land that it acts on", **_only_for_mask("height")
    )
    mask_fade_m: float = metres(
        50,
        0,
        HIGHEST_M,
        "Fade",
        "How far beyond From and To the layer dies away",
        **_only_for_mask("height"),
    )
    mask_low_degrees: float = degrees(
        15, 0, 90, "From", "The gentlest slope", **_only_for_mask("slope")
    )
    mask_high_degrees: float = degrees(
        90, 0, 90, "To", "The steepest slope", **_only_for_mask("slope")
    )
    mask_fade_degrees: float = degrees(
        8,
        0,
        90,
        "Fade",
        "How far beyond From and To the layer dies away",
        **_only_for_mask("slope"),
    )
    mask_scale_m: float = width_setting(
        1500, "Patch Size", "The width of the patches", **_only_for_mask("noise")
    )
    mask_cover: float = number(
        0.5, 0, 1, "Cover", "The share of the map that the patches cover", **_only_for_mask("noise")
    )
    mask_image: str = setting(
        "file",
        "",
        "Mask Image",
        "An image over the map. It acts under white",
        **_only_for_mask("image"),
    )
    mask_attribute: str = setting(
        "text",
        "",
        "Attribute",
        "The terrain's painted attribute in Blender",
        **_only_for_mask("attribute"),
    )
    mask_paint: str = setting(
        "raster", "", "Paint", "That attribute, as Blender stored it", **_only_for_mask("attribute")
    )
    mask_invert: bool = setting("switch", False, "Invert Mask", "Act where the mask does not")

    def as_data(self) -> dict[str, Any]:
        return {"kind": self.kind, **super().as_data()}

    @property
    def has_footprint(self) -> bool:
        """Tell whether it acts only on a part of the map that the artist has marked out."""
        return self.mask == "attribute" and not self.mask_invert

    @property
    def is_edit(self) -> bool:
        """Tell whether it is laid on the finished base, and changes nothing far from itself."""
        return self.erosion != "full" and self.has_footprint

    def acts(self, after_erosion: bool) -> bool:
        """Tell whether the layer is applied in the pass after erosion, or in the one before it."""
        return not self.mute and self.weight > 0 and after_erosion == (self.erosion == "none")

    def lay(self, ground: LayerInput) -> Patch | None:
        """Return the layer's heights, or None if it misses the map."""
        raise NotImplementedError


def with_default(name: str, default: Any, of: type[Settings] = Layer) -> Any:
    """Redeclare the setting `name` of the class `of` with another default."""
    return field(default=default, metadata={"spec": of.specs()[name]})
