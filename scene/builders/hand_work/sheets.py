"""Hand work as a stack of sheets, each at the resolution at which it was made.

A sheet is the part of a mesh that the user edited, with its values. A new mesh gets all of them in
turn, straight from the sheets, so passing through a low resolution costs no detail.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from .channels import Channel, Channels
from .layout import Layout
from .resampling import Sources, sources_of

# With more sheets than this, they are merged into one at the present resolution.
_MOST_SHEETS = 8
# Attributes of edges that mark a line. They are floats, but must not spread to the edges beside it.
_LINES = ("crease_edge", "bevel_weight_edge")


class Sheet(NamedTuple):
    layout: Layout
    channels: Channels
    # For each channel, the elements that were edited. Elsewhere, earlier sheets show through.
    edited: dict[str, np.ndarray]
    # The mesh's holes, as triangles.
    holes: np.ndarray


def blank(channel: Channel, count: int) -> np.ndarray:
    """Return the values of a channel on `count` elements that nobody has edited."""
    return np.zeros((count, channel.values.shape[1]), channel.values.dtype)


def _laid_over(values: np.ndarray, sheet: Sheet, name: str, sources: Sources) -> np.ndarray:
    channel, (elements, taken, weights, is_along) = sheet.channels[name], sources
    if not channel.is_interpolated:
        taken = np.take_along_axis(taken, weights.argmax(axis=1)[:, None], 1)
        weights = np.ones(taken.shape)
    elif channel.kind != "FLOAT2" and weights.min(initial=0) < 0:
        # Only UVs are extrapolated. A colour could leave its range.
        weights = weights.clip(0) / weights.clip(0).sum(axis=1, keepdims=True)
    shows = (sheet.edited[name][taken] & (weights != 0)).any(axis=1)
    taken, weights = taken[shows], weights[shows]
    found = channel.values[taken[:, 0]]
    if taken.shape[1] > 1:
        found = Sources(elements, taken, weights).mixed(channel.values)
    if is_along is not None and (channel.kind == "BOOLEAN" or name in _LINES):
        found[~is_along[shows]] = 0
    values = values.astype(np.result_type(values, channel.values))
    values[elements[shows]] = found
    return values


def projected(sheets: list[Sheet], target: Layout, plain: Channels) -> Channels:
    """Return the channels in `plain`, which are the target's own, with the sheets laid over."""
    result = dict(plain)
    for sheet in sheets:
        lookup = cache(partial(sources_of, sheet.layout, target, holes=sheet.holes))
        for name, channel in result.items():
            if name in sheet.channels and sheet.channels[name][:2] == channel[:2]:
                values = _laid_over(channel.values, sheet, name, lookup(channel.domain))
                result[name] = channel._replace(values=values)
    return result


def _differs(channel: Channel, expected: np.ndarray, tolerance: float) -> np.ndarray:
    if channel.values.dtype.kind != "f":
        return (channel.values != expected).any(axis=1)
    if np.array_equal(channel.values, expected):
        return np.zeros(len(expected), bool)
    tolerance = 0.6 / 255 if channel.kind == "BYTE_COLOR" else tolerance
    return ~np.isclose(channel.values, expected, 1e-6, tolerance, equal_nan=True).all(axis=1)


def _only(sheet: Sheet, present: Channels) -> Sheet:
    """Return a sheet without the channels that the user has since removed or converted."""
    kept = {n: each for n, each in sheet.channels.items() if each[:2] == present.get(n, ())[:2]}
    return sheet._replace(channels=kept, edited={name: sheet.edited[name] for name in kept})


def with_edits(
    sheets: list[Sheet],
    layout: Layout,
    present: Channels,
    plain: Channels,
    holes: np.ndarray,
    tolerance: float = 0,
) -> list[Sheet]:
    """Return the stack, with a new sheet for wherever a mesh differs from what the stack gives it.

    `present` are the mesh's channels as they are, and `plain` as they are without hand work.
    """
    sheets = [kept for each in sheets if (kept := _only(each, present)).channels]
    expected = projected(sheets, layout, plain)
    edited = {n: _differs(each, expected[n].values, tolerance) for n, each in present.items()}
    if not (edited := {name: mask for name, mask in edited.items() if mask.any()}):
        return sheets
    if len(sheets) >= _MOST_SHEETS:
        return with_edits([], layout, present, plain, holes, tolerance)
    is_kept = np.zeros(len(layout.sizes), bool)
    # The faces around a hole stand in for it.
    is_kept[layout.face_at[layout.rim]] = len(holes) > 0
    for name, mask in edited.items():
        is_kept[layout.face_at[mask[layout.element_at(present[name].domain)]]] = True
    if not is_kept.any():
        return sheets
    (cropped, subset), channels = layout.cropped(is_kept), {}
    for name in edited:
        channel, elements = present[name], subset[present[name].domain]
        channels[name] = channel._replace(values=channel.values[elements])
        edited[name] = edited[name][elements]
    return [*sheets, Sheet(cropped, channels, edited, holes)]
