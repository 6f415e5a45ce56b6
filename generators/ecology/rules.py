"""The rules that say where a species grows or a material lies."""

from dataclasses import dataclass

from ..core.entries import Entry
from ..core.settings import Span, number, setting, span
from ..schema.biomes import LANDS


@dataclass(frozen=True)
class Rules(Entry):
    """An entry of `species` or `materials`. A rule at its default lets all ground pass."""

    name: str = setting("text", "", "Name", "Tells it from the others")
    mute: bool = setting("switch", False, "Mute", "Leave this entry out")
    height_m: Span = span(-20_000, 20_000, "Height", "The lowest and highest ground", unit="m")
    slope_degrees: Span = span(0, 90, "Slope", "The gentlest and steepest ground", unit="°")
    wetness: Span = span(0, 1, "Wetness", "From parched ground at 0 to sodden at 1")
    shade: Span = span(0, 1, "Shade", "From open, sunny ground at 0 to deep shade at 1")
    biomes: tuple[str, ...] = setting(
        "choices",
        (),
        "Biomes",
        "The biomes that it keeps to. With none, any will do",
        choices=tuple(each.key for each in LANDS),
    )
    water_distance_m: Span = span(
        0, 20_000, "From Water", "The least and most distance from water", unit="m"
    )
    road_distance_m: Span = span(
        0, 20_000, "From Roads", "The least and most distance from roads and paths", unit="m"
    )
    clustering: float = number(0, 0, 1, "Clustering", "How strongly it keeps together in patches")
    mask: str = setting("file", "", "Mask Image", "An image over the map. It keeps to the white")
    paint: str = setting("raster", "", "Paint", "A mask painted in Blender, from 0 to 1")
