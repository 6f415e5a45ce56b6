"""Converts between a setting's value in a recipe and the Blender property that holds it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...generators.core.settings import Spec
from ...generators.core.srgb import parse
from .curves import curve_node, read_curve, write_curve

_writing = False


def is_writing() -> bool:
    """Tell whether Orogen itself is setting properties, so that update callbacks should not act."""
    return _writing


@contextmanager
def programmatic_change() -> Iterator[None]:
    """Make `is_writing` true inside the `with` block."""
    global _writing
    before, _writing = _writing, True
    try:
        yield
    finally:
        _writing = before


def colour_to_floats(colour: str) -> tuple[float, ...]:
    """Convert "#rrggbb" to sRGB components from 0 to 1."""
    return tuple(parse(colour) / 255)


def read_value(group: bpy.types.PropertyGroup, name: str, spec: Spec, default: Any) -> Any:
    """Return a property as a recipe value. `default` is used for a curve without a widget."""
    value = getattr(group, name)
    match spec.kind:
        case "colour":
            return "#" + "".join(f"{round(255 * part):02x}" for part in value)
        case "curve":
            return read_curve(node) if (node := curve_node(value)) else default
        case "file" | "folder":
            return bpy.path.abspath(value)
        case "span":
            return tuple(value)
        case "choices":
            return tuple(each for each in spec.choices if each in value)
    return value


def write_value(group: bpy.types.PropertyGroup, name: str, spec: Spec, value: Any) -> None:
    """Set a property from a recipe value, without the effects of its update callback."""
    match spec.kind:
        case "colour":
            value = colour_to_floats(value)
        case "curve":
            value = write_curve(getattr(group, name), value)
        case "choices":
            value = set(value)
        case "lines":
            value = json.dumps(value)
    with programmatic_change():
        setattr(group, name, value)
