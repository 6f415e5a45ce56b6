"""Colours that show a field, and the legend that explains them."""

import numpy as np

from ..core.fields import Field
from ..core.srgb import distinct_colour, parse
from ..pipeline.fields import MAP_FIELDS

# Labels with their colours, from the top down.
Legend = list[tuple[str, str]]

# The fields that can be shown as an overlay. The colour map is what shows without one.
OVERLAYS = {name: field for name, field in MAP_FIELDS.items() if field.image != "rgb"}
_RAMPS = {
    "rising": ("#30184c", "#38508c", "#20908c", "#68c060", "#f8e838"),
    "wetter": ("#a86428", "#e8d090", "#90c8a0", "#3888b8", "#183078"),
    "warmer": ("#2848a0", "#88b8e0", "#f0f0e0", "#f09858", "#b02020"),
}
_STEPS, _MOST_ENTRIES, _CELL_COLOURS = 9, 25, 89


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0:.3g}"


def _scale(field: Field, values: np.ndarray) -> np.ndarray:
    """Return the values of the legend's entries, from the lowest up."""
    low, high = float(values.min()), float(values.max())
    if field.scale == "log" and high > 0:
        return np.geomspace(max(low, 1e-6 * high), high, _STEPS)
    if field.scale == "percentile":
        high = float(np.quantile(abs(values[:: max(len(values) // 50_000, 1)]), 0.99)) or high
        low = -high if field.signed else low
    return np.linspace(low, high, _STEPS)


def _by_label(values: np.ndarray, labels: Legend) -> tuple[np.ndarray, Legend]:
    present = np.bincount(values.view(np.uint8), minlength=len(labels))
    palette = np.array([parse(colour) for _, colour in labels])
    legend = [label for label, count in zip(labels, present, strict=False) if count]
    return palette.take(values, 0, mode="clip"), legend[:_MOST_ENTRIES]


def _by_ramp(field: Field, values: np.ndarray) -> tuple[np.ndarray, Legend]:
    scale = _scale(field, values)
    stops = np.array([parse(each) for each in _RAMPS[field.ramp]])
    shares = np.linspace(0, 1, len(stops))
    ramp = np.column_stack([np.interp(np.linspace(0, 1, 256), shares, each) for each in stops.T])
    ramp, levels = ramp.round().astype(np.uint8), np.linspace(0, 255, _STEPS).round().astype(int)
    if scale[0] == scale[-1]:
        scale, levels = scale[:1], levels[:1]
    legend = [
        (f"{_number(value)} {field.unit}".strip(), f"#{ramp[level].tobytes().hex()}")
        for value, level in zip(scale, levels, strict=True)
    ]
    return ramp[np.interp(values, scale, levels).round().astype(np.uint8)], legend[::-1]


def colourise(field: Field, rows: np.ndarray, labels: Legend) -> tuple[np.ndarray, Legend]:
    """Return sRGB bytes for a field's values, given as one row per vertex, and their legend.

    `labels` names each value from 0 up. If it is empty, the field's classes or ramp are used.
    """
    if field.image == "normal":
        axes = [("Up", "#8080ff"), ("North", "#80ff80"), ("East", "#ff8080")]
        return (rows * 127.5 + 128).clip(0, 255).astype(np.uint8), axes
    values = np.nan_to_num(rows[:, 0])
    if field.dtype == np.int32:
        # There are too many indices to list, so their colours repeat.
        palette = np.array([parse(distinct_colour(number)) for number in range(_CELL_COLOURS)])
        return palette[values.astype(int) % _CELL_COLOURS], [
            (f"A {field.title.lower()}", distinct_colour(0))
        ]
    labels = labels or list(field.classes)
    return _by_label(values, labels) if labels else _by_ramp(field, values)
