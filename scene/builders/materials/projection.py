"""The node groups that lay a set of textures on the land, without stretch and without repeats.

    images -> plane (two shuffled grids) -> all round (three planes) -> set (two scales)

A shader group takes no image as an input, so each set has these four. All that they compute is in
groups that every set shares.
"""

import math
from collections.abc import Callable

import bpy

from ...data.nodes import Wire, add_node, noise, vector, wire
from .groups import GREY, ORIGIN, Body, Inputs, build_group, shader_group, use_group
from .parts import ShaderNodes

_MAPS: Inputs = {"Colour": GREY, "Height": 0.5, "Tilt": ORIGIN, "Roughness": 0.8}
_PLANE: Inputs = {"Position": ORIGIN, "Warp": ORIGIN, "Right": ORIGIN, "Up": ORIGIN}
# What a set and a plain colour both take. Colour is the mean, so another one tints a set.
_SCALES: Inputs = {"Size": 5.0, "Far Detail": 1.0, "Far Detail on Flats": 0.35}
SET_INPUTS: Inputs = {"Colour": GREY, "Seed": 0.0} | _SCALES
_BEARINGS = 8
# Heights count this much more on a side plane, which suits a slope of 60 degrees exactly.
_RISE = 1.15
# The top plane gives way to the side planes between these slopes.
_TOP_DEGREES = (33, 49)
# How many times larger the copies are that show from afar, and from very far.
_FAR_SCALE, _FURTHEST_SCALE = 27, 190
# At this many times its size, the texture itself is too small to see, and gives way to the largest.
_UNSEEN = 170


def _along(value: Wire, axis: int) -> Wire:
    """Return one component. Cycles never frees the stack of an output that nothing is linked to."""
    return value.math("DOT_PRODUCT", tuple(float(each == axis) for each in range(3)))


def _maps(*wires: Wire) -> dict[str, Wire]:
    return dict(zip(_MAPS, wires, strict=True))


@shader_group(
    "Blend by Height", {"Share": 0.5} | {f"{n} {e}": _MAPS[n] for e in "AB" for n in _MAPS}
)
def _blend_by_height(nodes: ShaderNodes, share: Wire, *both: Wire) -> dict[str, Wire]:
    """Passes from texture A to B along their relief, so that they do not blur into each other."""
    one, other = both[: len(_MAPS)], both[len(_MAPS) :]
    factor = (share + (other[1] - one[1]) * (share * (1 - share)) * 3).smoothstep(0.42, 0.58)
    return _maps(*map(factor.mix, one, other))


@shader_group("Shuffled Tiles", _PLANE)
def _shuffled_tiles(
    nodes: ShaderNodes, position: Wire, warp: Wire, right: Wire, up: Wire
) -> dict[str, Wire]:
    """Two grids, half a cell apart, whose every cell shows a random part of the texture.

    Each grid has no share on its own borders, so neither shows a seam. The parts are moved but not
    turned, which keeps strata level and ripples in line.
    """

    def on_plane(place: Wire) -> Wire:
        return vector(place.math("DOT_PRODUCT", right), place.math("DOT_PRODUCT", up), 0)

    flat, cells = on_plane(position), on_plane(position + warp) * 1.3
    found = {}
    for name, shift in (("A", (0, 0, 0)), ("B", (0.5, 0.5, 7))):
        cell = {"Vector": (cells + shift).math("FLOOR")}
        # Both outputs are used, for the reason given in `_along`.
        value, colour = map(Wire, add_node(nodes.tree, "ShaderNodeTexWhiteNoise", cell).outputs)
        found[f"Vector {name}"] = flat + colour + value
    off_centre = (cells.math("FRACTION") - 0.5).math("ABSOLUTE")
    x, y = _along(off_centre, 0), _along(off_centre, 1)
    one, other = (0.5 - x) * (0.5 - y), x * y
    return found | {"Share": other / (one + other)}


@shader_group("Planes", {})
def _planes(nodes: ShaderNodes) -> dict[str, Wire]:
    """The two upright planes that face most nearly as the ground does, and their shares.

    Triplanar mapping has four bearings, and stretches by 41% between them. These have eight. Each
    plane turns to its next bearing while its share is 0.
    """
    east, north, up = nodes.normal().xyz()
    step = 4 * math.pi / _BEARINGS
    bearing = north.math("ARCTAN2", east) / step
    found = {}
    for name, shift in (("A", 0), ("B", 0.5)):
        angle = ((bearing + (0.5 - shift)).math("FLOOR") + shift) * step
        found[f"Right {name}"] = vector(0 - angle.math("SINE"), angle.math("COSINE"), 0)
    gentle, steep = (math.cos(math.radians(each)) for each in _TOP_DEGREES)
    return found | {
        "Share B": 2 * bearing.math("PINGPONG", 0.5),
        "Share Top": up.math("ABSOLUTE").smoothstep(steep, gentle),
    }


@shader_group("In Turn", {"Value": 0.0} | {f"After {name}": each for name, each in _MAPS.items()})
def _in_turn(nodes: ShaderNodes, value: Wire, *maps: Wire) -> dict[str, Wire]:
    """Passes a value on after a texture is done. Cycles has too little stack for two at once."""
    total = (maps[0] + maps[2]).math("LENGTH") + maps[1] + maps[3]
    return {"Value": value + total * 1e-20}


def _scale_inputs() -> Inputs:
    both = {f"{scale} {name}": _MAPS[name] for scale in ("Near", "Far") for name in _MAPS}
    del both["Far Roughness"]
    strengths = {"Near Strength": 1.0, "Far Strength": 1.0, "Far Edges": 0.0}
    return {"Colour": GREY, "Own Colour": GREY} | strengths | both


@shader_group("Scales", _SCALES)
def _scales(nodes: ShaderNodes, size_m: Wire, steep: Wire, flat: Wire) -> dict[str, Wire]:
    """The sizes and strengths of two copies of a texture, which alone is a flat colour from afar.

    The near copy turns into the largest while it is faded out, so three scales cost only two.
    """
    up = nodes.normal().xyz()[2].math("ABSOLUTE")
    enlarged, away = up.smoothstep(0.72, 0.94, steep, flat), nodes.distance() / size_m
    furthest = away.smoothstep(_UNSEEN, 2.2 * _UNSEEN)
    return {
        "Near Size": size_m * (away > _UNSEEN).mix(1, _FURTHEST_SCALE),
        "Far Size": size_m * _FAR_SCALE,
        "Near Strength": away.smoothstep(0.3 * _UNSEEN, _UNSEEN, 1, 0) + furthest * enlarged,
        "Far Strength": enlarged * away.smoothstep(2, 45, 0.2, 1) * (1 - 0.4 * furthest),
        "Far Edges": away.smoothstep(2, 0.5 * _UNSEEN),
    }


@shader_group("Near and Far", _scale_inputs())
def _near_and_far(
    nodes: ShaderNodes, tint: Wire, mean: Wire, near: Wire, far: Wire, away: Wire, *both: Wire
) -> dict[str, Wire]:
    """Lays two scales of a texture over each other, and bends the ground's normal by both."""
    colour, height, tilt, roughness, far_colour, far_height, far_tilt = both
    normal = nodes.normal()
    tilt = tilt * near + far_tilt * far
    tilt -= normal * tilt.math("DOT_PRODUCT", normal)
    upright = (1 - tilt.math("DOT_PRODUCT", tilt)).math("MAXIMUM", 0.2).math("SQRT")
    spaces = {"vector_type": "NORMAL", "convert_from": "OBJECT", "convert_to": "WORLD"}
    tilted = (normal * upright + tilt).math("NORMALIZE")
    return {
        "Colour": tint * near.mix((1, 1, 1), colour / mean) * far.mix((1, 1, 1), far_colour / mean),
        "Mean Colour": tint,
        "Height": away.mix(height, far_height),
        "Normal": wire(nodes.tree, "ShaderNodeVectorTransform", {0: tilted}, **spaces),
        "Roughness": roughness,
    }


@shader_group("Plain Colour", SET_INPUTS)
def plain_colour(
    nodes: ShaderNodes, colour: Wire, seed: Wire, size_m: Wire, *_: Wire
) -> dict[str, Wire]:
    """A colour with a faint grain, for a material without textures."""
    grain = noise(nodes.position() / size_m + seed, 0.5, 5, 0.7)
    return {
        "Colour": colour * (1 + 0.5 * grain),
        "Mean Colour": colour,
        "Height": grain.smoothstep(-0.25, 0.25),
        "Normal": nodes.bump(0.2 * grain),
        "Roughness": 0.9 + 0.2 * grain,
    }


def _images(colour: bpy.types.Image, surface: bpy.types.Image, aspect: float) -> Body:
    def body(nodes: ShaderNodes, place: Wire) -> dict[str, Wire]:
        at = {"Vector": place if aspect == 1 else place * (1, 1 / aspect, 1)}
        first, second = (
            add_node(nodes.tree, "ShaderNodeTexImage", at, image=image, name=name, label=name)
            for name, image in (("Colour and Height", colour), ("Normal and Roughness", surface))
        )
        data = Wire(second.outputs["Color"])
        return _maps(*map(Wire, first.outputs), data * (2, 2, 0) - (1, 1, 0), _along(data, 2))

    return body


def _plane(images: bpy.types.NodeTree) -> Body:
    def body(nodes: ShaderNodes, *plane: Wire) -> dict[str, Wire]:
        *places, share = _shuffled_tiles(nodes, *plane)
        both = (each for place in places for each in use_group(nodes, images, place))
        colour, height, tilt, roughness = _blend_by_height(nodes, share, *both)
        # The normal map's X and Y become a vector along the plane, so it cannot be mirrored.
        right, up = plane[2:]
        return _maps(colour, height, right * _along(tilt, 0) + up * _along(tilt, 1), roughness)

    return body


def _all_round(plane: bpy.types.NodeTree) -> Body:
    def body(nodes: ShaderNodes, size_m: Wire, seed: Wire) -> dict[str, Wire]:
        position = nodes.position() / size_m + seed
        pattern = {"Vector": position, "Scale": 0.8, "Detail": 0}
        place = position, wire(nodes.tree, "ShaderNodeTexNoise", pattern, "Color") * 0.9
        *rights, side_share, top_share = _planes(nodes)
        one, other = (
            use_group(nodes, plane, *place, each, (0, 0, _RISE), label="Side") for each in rights
        )
        side = _blend_by_height(nodes, side_share, *one, *other)
        top = use_group(nodes, plane, *place, (1, 0, 0), (0, 1, 0), label="Top")
        return _maps(*_blend_by_height(nodes, top_share, *side, *top))

    return body


def _two_scales(all_round: bpy.types.NodeTree, mean: tuple[float, ...]) -> Body:
    def body(nodes: ShaderNodes, tint: Wire, seed: Wire, *scales: Wire) -> dict[str, Wire]:
        near_m, far_m, *strengths = _scales(nodes, *scales)
        near = use_group(nodes, all_round, near_m, seed, label="Near")
        far = use_group(nodes, all_round, *_in_turn(nodes, far_m, *near), seed, label="Far")
        node = _near_and_far.node(nodes, tint, mean, *strengths, *near, *far)
        return {each.name: Wire(each) for each in node.outputs}

    return body


def set_groups(
    name: str, images: list[bpy.types.Image], mean: tuple[float, ...], aspect: float
) -> list[bpy.types.NodeTree]:
    """Build a set's groups, the outermost first. `mean` is its colour in linear RGBA."""
    colour, surface = images
    about = "The packed images"
    found = [
        build_group(f"{name} Images", {"Vector": ORIGIN}, _images(colour, surface, aspect), about)
    ]
    steps: tuple[tuple[str, Inputs, Callable[[bpy.types.NodeTree], Body], str], ...] = (
        (" Plane", _PLANE, _plane, "The textures on one plane, without repeats"),
        (
            " All Round",
            {"Size": 5.0, "Seed": 0.0},
            _all_round,
            "The textures on any slope, without stretch",
        ),
        ("", SET_INPUTS, lambda inner: _two_scales(inner, mean), "The textures, near and far"),
    )
    for suffix, inputs, body_around, about in steps:
        found.insert(0, build_group(name + suffix, inputs, body_around(found[0]), about))
    return found
