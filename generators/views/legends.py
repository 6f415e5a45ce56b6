"""Colours that show a field, and the legend that explains them."""

import numpy as np

from ..core.srgb import distinct, parse
from ..gameplay.strategy.provinces import FIELDS as PROVINCE_FIELDS
from ..schema.biomes import MAP_COLOURS, Biome
from ..schema.ground import GroundClass
from ..schema.water import Water

# Labels with their colours, from the top down.
Legend = list[tuple[str, str]]

# Each field's label and unit.
FIELDS = {
    "biome": ("Biome", ""),
    "temperature": ("Temperature", "°C"),
    "rain": ("Rain", "mm"),
    "moisture": ("Moisture", ""),
    "forest": ("Forest", ""),
    "height": ("Height", "m"),
    "slope": ("Slope", "°"),
    "curvature": ("Curvature", "1/m"),
    "normal": ("Normal", ""),
    "hardness": ("Hardness", ""),
    "wear": ("Wear", "m"),
    "deposit": ("Deposit", "m"),
    "band": ("Band", ""),
    "rock": ("Rock", ""),
    "sand": ("Dune Sand", ""),
    "snow": ("Snow", ""),
    "flow": ("Flow", "m³/s"),
    "drainage": ("Drainage", "m²"),
    "water_kind": ("Water Kind", ""),
    "water_depth": ("Water Depth", "m"),
    "water_level": ("Water Level", "m"),
    "wetland": ("Wetland", ""),
    "region": ("Region", ""),
    "region_floor": ("Region Floor", ""),
    "difficulty": ("Difficulty", ""),
    "path": ("Path", ""),
    "walkable": ("Walkable", ""),
    "reachable": ("Reachable", ""),
    "object_density": ("Object Density", ""),
    "cell": ("Cell", ""),
    **{name: (name.replace("_", " ").title(), "") for name in PROVINCE_FIELDS},
    "home": ("Home", ""),
    "people": ("People", ""),
    "settled": ("Year Settled", ""),
}
_KINDS: dict[str, dict] = {
    "biome": {each: MAP_COLOURS[each] for each in Biome},
    "band": dict(
        zip(GroundClass, ("#4878d8", "#f0dc8c", "#4ca040", "#80746c", "#f0f8ff"), strict=True)
    ),
    "water_kind": dict(
        zip(Water, ("#c8b898", "#1b3f8b", "#30b4ff", "#20e0d0", "#604090"), strict=True)
    ),
}
_RISING = ("#30184c", "#38508c", "#20908c", "#68c060", "#f8e838")
_WETTER = ("#a86428", "#e8d090", "#90c8a0", "#3888b8", "#183078")
_WARMER = ("#2848a0", "#88b8e0", "#f0f0e0", "#f09858", "#b02020")
_RAMPS = dict.fromkeys(("rain", "moisture", "flow", "drainage", "water_depth", "wetland"), _WETTER)
_RAMPS |= dict.fromkeys(("temperature", "curvature", "hardness"), _WARMER)
_STEPS, _MOST_ENTRIES, _CELL_COLOURS = 9, 25, 89


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0:.3g}"


def _scale(field: str, values: np.ndarray) -> np.ndarray:
    """Return the values of the legend's entries, from the lowest up."""
    low, high = float(values.min()), float(values.max())
    if field in ("flow", "drainage") and high > 0:
        return np.geomspace(max(low, 1e-6 * high), high, _STEPS)
    # A few extremes would leave all the rest in one colour.
    if field in ("curvature", "deposit", "wear"):
        high = float(np.quantile(abs(values[:: max(len(values) // 50_000, 1)]), 0.99)) or high
        low = -high if field == "curvature" else low
    return np.linspace(low, high, _STEPS)


def _by_label(values: np.ndarray, labels: Legend) -> tuple[np.ndarray, Legend]:
    present = np.bincount(values.view(np.uint8), minlength=len(labels))
    palette = np.array([parse(colour) for _, colour in labels])
    legend = [label for label, count in zip(labels, present, strict=False) if count]
    return palette.take(values, 0, mode="clip"), legend[:_MOST_ENTRIES]


def _by_ramp(field: str, values: np.ndarray) -> tuple[np.ndarray, Legend]:
    scale = _scale(field, values)
    stops = np.array([parse(each) for each in _RAMPS.get(field, _RISING)])
    shares = np.linspace(0, 1, len(stops))
    ramp = np.column_stack([np.interp(np.linspace(0, 1, 256), shares, each) for each in stops.T])
    ramp, levels = ramp.round().astype(np.uint8), np.linspace(0, 255, _STEPS).round().astype(int)
    if scale[0] == scale[-1]:
        scale, levels = scale[:1], levels[:1]
    legend = [
        (f"{_number(value)} {FIELDS[field][1]}".strip(), f"#{ramp[level].tobytes().hex()}")
        for value, level in zip(scale, levels, strict=True)
    ]
    return ramp[np.interp(values, scale, levels).round().astype(np.uint8)], legend[::-1]


def coloured(field: str, rows: np.ndarray, labels: Legend) -> tuple[np.ndarray, Legend]:
    """Return sRGB bytes for rows of a field's values, and their legend.

    `labels` names each value from 0 up, if the world has its own names for them.
    """
    if field == "normal":
        axes = [("Up", "#8080ff"), ("North", "#80ff80"), ("East", "#ff8080")]
        return (rows * 127.5 + 128).clip(0, 255).astype(np.uint8), axes
    values = np.nan_to_num(rows[:, 0])
    if field == "cell":
        palette = np.array([parse(distinct(number)) for number in range(_CELL_COLOURS)])
        return palette[values.astype(int) % _CELL_COLOURS], [("A cell", distinct(0))]
    kinds = _KINDS.get(field, {}).items()
    labels = labels or [(kind.name.replace("_", " ").title(), colour) for kind, colour in kinds]
    return _by_label(values, labels) if labels else _by_ramp(field, values)
