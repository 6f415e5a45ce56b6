"""Vertex paint on `Colour`, as a layer over the generated colours.

    colour = paint + (1 - cover) * generated

`paint` is premultiplied by `cover`. A painted mesh holds all three in hidden attributes. For an
unpainted one, the texture tells what was generated.
"""

import io
import zlib
from contextlib import suppress
from typing import NamedTuple

import bpy
import numpy as np
from PIL import Image
from scipy import ndimage

from ....generators.core.grid import Grid
from ....generators.core.srgb import to_bytes, to_linear
from ...data.meshes import COLOUR_ATTRIBUTE, read_values
from ...data.texture import generated_png
from .channels import Channel, write_channel
from .holes import NO_HOLES
from .layout import Layout
from .resampling import sources_of

# The channel's name among the user's, and the attributes that hold it.
PAINT, _COVER, _GENERATED = ".orogen_paint", ".orogen_paint_cover", ".orogen_unpainted"
_CHECKSUM = "orogen_colour_checksum"
# A smaller change of linear colour is rounding.
_ROUNDING = 1e-4
# The widest soft edge of a stroke that is recognised, in vertices.
_WIDEST_EDGE = 64
# The fewest elements of one colour that count as a fill, on a mesh that has no exact record.
_SMALLEST_FILL = 32


class Paint(NamedTuple):
    # Its columns are the premultiplied RGB, the cover, and the alpha that is erased.
    layer: Channel
    # The generated RGB under it, and the RGBA that they give.
    generated: np.ndarray
    colours: np.ndarray


def _pixels(png: bytes, grid: Grid) -> np.ndarray | None:
    with suppress(OSError), Image.open(io.BytesIO(png), formats=["PNG"]) as image:
        if image.size == (grid.columns, grid.rows):
            return np.asarray(image.convert("RGB"))[::-1]
    return None


def _pixel_range(pixels: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and highest linear RGB of the pixels around each place, or on it."""
    y, x = (
        [
            each(share.clip(0, 1) * (count - 1) + slack).astype(int)
            for each, slack in ((np.floor, 0.01), (np.ceil, -0.01))
        ]
        for share, count in zip((places.imag, places.real), pixels.shape, strict=False)
    )
    around = np.stack([pixels[row, column] for row in y for column in x])
    return to_linear(around.min(axis=0))[:, :3], to_linear(around.max(axis=0))[:, :3]


def _looks_generated(colours: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Tell which colours are whole sRGB bytes, as no blend of a brush is, and near `known` ones."""
    nearest = to_bytes(colours)
    is_whole = (abs(to_linear(nearest)[:, :3] - colours) < 1e-7).all(axis=1)
    # A flat fill has one colour on many elements, which the texture lacks.
    codes, known_codes = (each @ np.array([1, 2**8, 2**16], np.int32) for each in (nearest, known))
    is_fill = np.bincount(codes, minlength=2**24) >= _SMALLEST_FILL
    is_fill[known_codes] = False
    gamut = np.zeros((32, 32, 32), bool)
    gamut[tuple(known.T >> 3)] = True
    is_near = ndimage.maximum_filter(gamut, 3)[tuple(nearest.T >> 3)]
    return is_whole & is_near & ~is_fill[codes] & (nearest % 255).any(axis=1)


def _generated(
    mesh: bpy.types.Mesh,
    colours: np.ndarray,
    places: np.ndarray,
    grid: Grid,
    sand: np.ndarray | None,
) -> np.ndarray:
    """Return the RGB that was generated, from the texture. `sand` is as for `read_paint`."""
    if (pixels := _pixels(generated_png(mesh), grid)) is None:
        is_plain = _looks_generated(colours, to_bytes(colours))
        if not is_plain.any():
            return np.full_like(colours, 0.2)
        return np.where(is_plain[:, None], colours, np.median(colours[is_plain], axis=0))
    shown = colours.clip(*_pixel_range(pixels, places))
    if sand is None:
        return shown
    known = np.r_[pixels.reshape(-1, 3), sand[None]]
    return np.where(_looks_generated(colours, known)[:, None], colours, shown)


def _opacity(colours: np.ndarray, under: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Estimate how opaque new strokes are, so that the land can change under their soft edges.

    An element whose colour lies between what was `under` it and its neighbour's brush colour is a
    blend of the two. Any other is opaque. `pairs` are neighbours that were both painted.
    """
    brush, opacity = colours.copy(), np.ones(len(colours), np.float32)
    giver, taker = np.r_[pairs, pairs[:, ::-1]].T
    is_new = np.ones(len(colours), bool)
    for _ in range(_WIDEST_EDGE):
        if not (tried := is_new[giver]).any():
            break
        source, at = giver[tried], taker[tried]
        full, change = brush[source] - under[at], colours[at] - under[at]
        share = (full * change).sum(axis=1) / (full * full).sum(axis=1).clip(1e-12)
        # Blender's brushes mix in linear colour. The slack is for a mesh with byte colours.
        fits = abs(change - share[:, None] * full).max(axis=1) < 1e-5 + 0.002 * abs(change).max(
            axis=1
        )
        better = np.flatnonzero(fits & (share > 0) & (share < 0.99 * opacity[at]))
        better = better[np.argsort(-share[better])]
        brush[at[better]], opacity[at[better]] = brush[source[better]], share[better]
        is_new[:] = False
        is_new[at[better]] = True
    return opacity


def _stored(mesh: bpy.types.Mesh, name: str, domain: str, layout: Layout) -> np.ndarray | None:
    if (found := mesh.attributes.get(name)) is None:
        return None
    values = read_values(found, *(("value", 1) if name == _COVER else ("vector", 3)))
    return on_domain(Channel("", found.domain, values), domain, layout).values


def on_domain(channel: Channel, domain: str, layout: Layout) -> Channel:
    """Move values from vertices to corners, or back."""
    if channel.domain == domain:
        return channel
    if domain == "CORNER":
        return Channel(channel.kind, domain, channel.values[layout.vertex_at])
    count, at = len(layout.places), layout.vertex_at
    sums = np.stack([np.bincount(at, each, count) for each in channel.values.T], axis=1)
    means = sums / np.bincount(at, minlength=count).clip(1)[:, None]
    return Channel(channel.kind, domain, means.astype(np.float32))


def _colours(mesh: bpy.types.Mesh) -> np.ndarray | None:
    found = mesh.color_attributes.get(COLOUR_ATTRIBUTE)
    return read_values(found, "color", 4) if found else None


def record_colours(terrain: bpy.types.Object) -> None:
    """Store a checksum, by which `read_paint` quickly knows a mesh that nobody has painted."""
    mesh = terrain.data
    if (colours := _colours(mesh)) is None:
        return
    mesh[_CHECKSUM] = str(zlib.crc32(colours.data))
    # Facets are few, and the texture does not have their colours.
    if mesh.attributes[COLOUR_ATTRIBUTE].domain == "CORNER" and _GENERATED not in mesh.attributes:
        write_channel(terrain, _GENERATED, Channel("FLOAT_VECTOR", "CORNER", colours[:, :3]))


def read_paint(
    mesh: bpy.types.Mesh, layout: Layout, grid: Grid, sand: np.ndarray | None
) -> Paint | None:
    """Return the mesh's paint, old and new, or None if there is none.

    Chunks and facets have colours that the texture lacks, among them that of `sand`, in sRGB bytes.
    Pass None for a lattice, which has the texture's colours exactly.
    """
    if (colours := _colours(mesh)) is None:
        return None
    if PAINT not in mesh.attributes and mesh.get(_CHECKSUM) == str(zlib.crc32(colours.data)):
        return None
    domain, rgb = mesh.attributes[COLOUR_ATTRIBUTE].domain, np.nan_to_num(colours[:, :3])
    generated, paint, cover = (
        _stored(mesh, e, domain, layout) for e in (_GENERATED, PAINT, _COVER)
    )
    if generated is None:
        places = layout.places
        if domain == "CORNER":
            places = places[layout.vertex_at] if sand is None else layout.centres[layout.face_at]
        generated = _generated(mesh, rgb, places, grid, sand)
    if paint is None or cover is None:
        paint, cover = np.zeros_like(rgb), np.zeros_like(rgb[:, :1])
    before = paint + (1 - cover) * generated
    if (is_new := abs(rgb - before).max(axis=1) > _ROUNDING).any():
        at = layout.element_at(domain)
        pairs = np.c_[at, at[layout.next_corner]]
        opacity = _opacity(rgb, before, pairs[is_new[pairs].all(axis=1)])
        cover[is_new] = 1 - (1 - cover[is_new]) * (1 - opacity[is_new, None])
        cover[is_new & (abs(rgb - generated).max(axis=1) <= _ROUNDING)] = 0
        paint[is_new] = (rgb - (1 - cover) * generated)[is_new] * (cover[is_new] > 0)
    layer = np.c_[paint, cover, 1 - colours[:, 3]]
    return Paint(Channel("PAINT", domain, layer), generated, colours) if layer.any() else None


def write_paint(
    terrain: bpy.types.Object, layer: Channel, layout: Layout, former: Paint | None = None
) -> None:
    """Lay paint over generated colours. Where those are the `former` ones, it returns exactly."""
    attribute = terrain.data.attributes[COLOUR_ATTRIBUTE]
    domain, generated = attribute.domain, read_values(attribute, "color", 4)[:, :3]
    paint, cover, erased = np.split(on_domain(layer, domain, layout).values, [3, 4], axis=1)
    colours = np.c_[paint + (1 - cover) * generated, 1 - erased]
    if former and former.layer.domain == domain:
        is_same = (former.generated == generated).all(axis=1) & (cover[:, 0] > 0)
        colours[is_same] = former.colours[is_same]
    for name, kind, values in (
        (COLOUR_ATTRIBUTE, "FLOAT_COLOR", colours),
        (_GENERATED, "FLOAT_VECTOR", generated),
        (PAINT, "FLOAT_VECTOR", paint),
        (_COVER, "FLOAT", cover),
    ):
        write_channel(terrain, name, Channel(kind, domain, values))


def painted_texture(png: bytes, layer: Channel, layout: Layout, grid: Grid) -> bytes:
    """Return the texture with the paint on it."""
    pixels, at = _pixels(png, grid), layout.element_at(layer.domain)
    is_painted = np.bincount(layout.face_at, layer.values[at, 3], len(layout.sizes)) > 0
    if pixels is None or not is_painted.any():
        return png
    # Each painted face is given its own vertices, which serves for colours on corners too.
    painted, subset = layout.cropped(is_painted)
    corners, none = np.arange(len(painted.vertex_at)), np.empty(0, np.int32)
    source = Layout(painted.places[painted.vertex_at], corners, none, painted.sizes)
    places = np.linspace(0, 1, grid.columns) + 1j * np.linspace(0, 1, grid.rows)[:, None]
    found = sources_of(source, Layout(places.ravel(), none, none, none), "POINT", NO_HOLES)
    values = layer.values[at[subset["CORNER"]], :4]
    mixed = found.mixed(values)
    flat = pixels.reshape(-1, 3).copy()
    under = to_linear(flat[found.elements])[:, :3]
    flat[found.elements] = to_bytes(mixed[:, :3] + (1 - mixed[:, 3:]) * under)
    image = Image.fromarray(flat.reshape(pixels.shape)[::-1])
    image.save(stream := io.BytesIO(), "PNG", compress_level=1)
    return stream.getvalue()
