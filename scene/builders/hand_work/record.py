"""What a terrain's mesh remembers of hand work from other topologies, in a custom property."""

from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

import bpy
import numpy as np

from ....formats.bases.archive import read_arrays, read_header, write_archive
from ....generators.core.errors import OrogenError
from .channels import Channel
from .holes import NO_HOLES
from .layout import Layout
from .sheets import Sheet

_RECORD = "orogen_hand_work"
_STACKS = ("sheets", "multires")


@dataclass
class Record:
    # The edits to attributes, vertex groups and colours, and those made with Multires.
    sheets: list[Sheet] = field(default_factory=list)
    multires: list[Sheet] = field(default_factory=list)
    # The holes as the user made them, and as they were cut into the present mesh.
    holes: np.ndarray = field(default_factory=NO_HOLES.copy)
    cut: np.ndarray = field(default_factory=NO_HOLES.copy)
    # The Multires levels that were left out, because the present mesh is too dense for them.
    spared_levels: int = 0


def _read_sheet(key: str, listed: list[list[str]], arrays: dict[str, np.ndarray]) -> Sheet:
    layout = Layout(*(arrays[f"{key}.{each.name}"] for each in fields(Layout)))
    sheet = Sheet(layout, {}, {}, arrays[f"{key}.holes"])
    for number, (name, kind, domain) in enumerate(listed):
        sheet.channels[name] = Channel(kind, domain, arrays[f"{key}.{number}.values"])
        sheet.edited[name] = arrays[f"{key}.{number}.edited"]
    return sheet


def read_record(mesh: bpy.types.Mesh) -> Record:
    """Return an empty record in place of a damaged one: the mesh itself has all the work too."""
    with suppress(OrogenError, KeyError, TypeError):
        header, arrays = read_header(mesh[_RECORD]), read_arrays(mesh[_RECORD])
        sheets, multires = (
            [_read_sheet(f"{name}.{n}", each, arrays) for n, each in enumerate(header[name])]
            for name in _STACKS
        )
        return Record(sheets, multires, arrays["holes"], arrays["cut"], header["spared_levels"])
    return Record()


def write_record(mesh: bpy.types.Mesh, record: Record) -> None:
    mesh.pop(_RECORD, None)
    if not (record.sheets or record.multires or len(record.holes) or record.spared_levels):
        return
    header: dict[str, Any] = {"spared_levels": record.spared_levels}
    arrays = {"holes": record.holes, "cut": record.cut}
    for stack in _STACKS:
        sheets = getattr(record, stack)
        header[stack] = [[[n, *e[:2]] for n, e in each.channels.items()] for each in sheets]
        for index, sheet in enumerate(sheets):
            own = {each.name: getattr(sheet.layout, each.name) for each in fields(Layout)}
            for number, (name, channel) in enumerate(sheet.channels.items()):
                own |= {f"{number}.values": channel.values, f"{number}.edited": sheet.edited[name]}
            own["holes"] = sheet.holes
            arrays |= {f"{stack}.{index}.{name}": each for name, each in own.items()}
    mesh[_RECORD] = write_archive(header, arrays)
