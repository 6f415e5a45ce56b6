"""Converts between a setting's canonical value and the property that holds it."""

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
    """Tell a change that Orogen makes from one by the user, which may set off others."""
    return _writing


@contextmanager
def quietly() -> Iterator[None]:
    global _writing
    before, _writing = _writing, True
    try:
        yield
    finally:
        _writing = before


def colour_parts(colour: str) -> tuple[float, ...]:
    return tuple(parse(colour) / 255)


def read_value(group: bpy.types.PropertyGroup, name: str, spec: Spec, default: Any) -> Any:
    """`default` stands in for a curve that has no widget yet."""
    value = getattr(group, name)
    match spec.kind:
        case "colour":
            return "#" + "".join(f"{round(255 * part):02x}" for part in value)
        case "curve":
            return read_curve(node) if (node := curve_node(value)) else default
        case "file":
            return bpy.path.abspath(value)
    return value


def write_value(group: bpy.types.PropertyGroup, name: str, spec: Spec, value: Any) -> None:
    match spec.kind:
        case "colour":
            value = colour_parts(value)
        case "curve":
            value = write_curve(getattr(group, name), value)
        case "lines":
            value = json.dumps(value)
    with quietly():
        setattr(group, name, value)
