"""What every layer has: a weight, a blend mode, a mask and a place in the order of events."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ...core.grid import Grid
from ...core.settings import Settings, choice, degrees, integer, metres, number, setting
from ...core.stage import Arrays

BLENDS = ("add", "subtract", "multiply", "set", "elevate", "lower")
HIGHEST_M = 20_000


@dataclass(frozen=True)
class LayerInput:
    """What a layer is laid on."""

    grid: Grid
    height: np.ndarray
    seed: int
    files: Arrays


@dataclass(frozen=True)
class Patch:
    """What a layer lays: heights over a window of the map, and how fully they cover it."""

    heights: np.ndarray
    cover: np.ndarray | float = 1.0
    window: Any = np.s_[:, :]
    # The heights that multiply by 0 and by 1, if not the patch's lowest and highest.
    span: tuple[float, float] | None = None
    # Water that it sets flowing: x and y from the south-west corner, and the discharge in m².
    springs: tuple[tuple[float, float, float], ...] = ()


def height(default: float, label: str, help: str, **details: Any) -> Any:
    return metres(default, -HIGHEST_M, HIGHEST_M, label, help, **details)


def width(default: float, label: str, help: str, **details: Any) -> Any:
    return metres(default, 0.01, 1e6, label, help, across=True, **details)


def _for(mask: str) -> dict[str, Any]:
    return {"only_if": (("mask", mask),)}


@dataclass(frozen=True)
class Layer(Settings):
    kind: ClassVar[str]
    # Whether it was put in one place on purpose, and so outlasts a change of preset.
    handmade: ClassVar[bool] = False
    # How much of its form light erosion leaves as it is. Rivers carve the rest anew.
    firmness: ClassVar[float] = 1

    name: str = setting("text", "", "Name", "Tells the layer from others of its kind")
    mute: bool = setting("switch", False, "Mute", "Leave the layer out")
    weight: float = number(1, 0, 1, "Weight", "How much of the layer's change is made")
    blend: str = choice(BLENDS, "Blend", "How the layer's heights meet those under it")
    erosion: str = choice(
        ("full", "light", "none"),
        "Erosion",
        "Full: rivers carve ranges from it. Light: it keeps its form. None: it is laid afterwards",
    )
    seed: int = integer(0, 0, 2**31 - 1, "Seed", "Another pattern for this layer alone")
    mask: str = choice(
        ("none", "height", "slope", "noise", "image", "attribute"), "Mask", "Where the layer acts"
    )
    mask_low_m: float = height(100, "From", "The lowest land that it acts on", **_for("height"))
    mask_high_m: float = height(9000, "To", "The highest land that it acts on", **_for("height"))
    mask_fade_m: float = metres(
        50, 0, HIGHEST_M, "Fade", "How far beyond From and To the layer dies away", **_for("height")
    )
    mask_low_degrees: float = degrees(15, 0, 90, "From", "The gentlest slope", **_for("slope"))
    mask_high_degrees: float = degrees(90, 0, 90, "To", "The steepest slope", **_for("slope"))
    mask_fade_degrees: float = degrees(
        8, 0, 90, "Fade", "How far beyond From and To the layer dies away", **_for("slope")
    )
    mask_scale_m: float = width(1500, "Patch Size", "The width of the patches", **_for("noise"))
    mask_cover: float = number(
        0.5, 0, 1, "Cover", "The share of the map that the patches cover", **_for("noise")
    )
    mask_image: str = setting(
        "file", "", "Mask Image", "An image over the map. It acts under white", **_for("image")
    )
    mask_attribute: str = setting(
        "text", "", "Attribute", "The terrain's painted attribute in Blender", **_for("attribute")
    )
    mask_paint: str = setting(
        "raster", "", "Paint", "That attribute, as Blender stored it", **_for("attribute")
    )
    mask_invert: bool = setting("switch", False, "Invert Mask", "Act where the mask does not")

    def acts(self, after_erosion: bool) -> bool:
        return not self.mute and self.weight > 0 and after_erosion == (self.erosion == "none")

    def lay(self, ground: LayerInput) -> Patch | None:
        """Return the layer's heights, or None if it misses the map."""
        raise NotImplementedError


def usually(name: str, default: Any, of: type[Settings] = Layer) -> Any:
    """Declare an inherited setting again, with another default."""
    return field(default=default, metadata={"spec": of.specs()[name]})
