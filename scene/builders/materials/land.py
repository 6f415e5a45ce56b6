"""The ground's materials, which add the detail that is smaller than the mesh's cells."""

from typing import Any

import bpy

from ....generators.views.land import BED, FROST, STONE, attribute_name
from ...data.nodes import Value, Wire, add_node, noise, vector, wire
from ...data.parts import stored_as
from .groups import GREY, ORIGIN, shader_group
from .parts import ShaderNodes, Shading

# Camera distances over which the forest floor fades into a texture of tree crowns.
_CANOPY_M = (250, 900)
# A terrain's custom property, which is 1 if its forests have no trees to draw crowns for.
TREELESS = "orogen_treeless"
# Camera distances over which the fine detail of rock fades out.
_NEAR_M = (350, 700)
# How strongly the noise Patches frays the borders of rock and of snow.
ROCK_FRAY, SNOW_FRAY = 5.5, -5.0


def frayed(mask: Wire, edge_noise: Wire) -> Wire:
    """Add noise to a soft mask. Values of 0 and 1 are unchanged."""
    return mask + edge_noise * (mask * (1 - mask)).math("SQRT")


@shader_group("Ragged Edge", {"Mask": 0.5, "Noise": 0.0, "Fray": 1.0})
def _ragged_edge(nodes: ShaderNodes, mask: Wire, patches: Wire, fray: Wire) -> dict[str, Wire]:
    """Turns a soft mask into a sharp, noisy edge."""
    return {"Mask": frayed(mask, fray * patches).smoothstep(0.44, 0.56)}


def dim_highlights(colour: Wire) -> Wire:
    """Darken snow and pale sand, which would clip to white in full sun."""
    return colour * colour.xyz()[1].smoothstep(0.25, 0.95, 1, 0.62)


@shader_group("Ground Masks", {})
def ground_masks(nodes: ShaderNodes) -> dict[str, Wire]:
    """Where each ground shows, from the terrain's attributes."""
    patches = noise(nodes.position(), 45, 6, 0.72)

    def edge(field: str, fray: Value) -> Wire:
        return _ragged_edge(nodes, nodes.number(attribute_name(field)), patches, fray)[0]

    bare, white = edge("rock", ROCK_FRAY), edge("snow", SNOW_FRAY)
    wooded = edge("forest", 4) * nodes.distance().smoothstep(*_CANOPY_M)
    wooded = wooded * (1 - nodes.number(TREELESS, "OBJECT"))
    thawed = 1 - white
    return {
        "Patches": patches,
        "Rock Under Snow": bare,
        "Snow": white,
        "Sand": edge("sandy", 3) * thawed,
        "Canopy": wooded * thawed,
        "Rock": bare * thawed,
    }


@shader_group("Shore", {"Patches": 0.0})
def shore(nodes: ShaderNodes, patches: Wire) -> dict[str, Wire]:
    """Fades the bed out under water, and darkens the damp ground just above it."""
    above_m = nodes.position().xyz()[2] - nodes.number(attribute_name("water_level"))
    return {
        "Seen": above_m.smoothstep(-1.8, 0),
        "Brightness": (above_m + 0.3 * patches).smoothstep(0.05, 0.35, 0.62, 1),
    }


@shader_group("Ground Colour", {"Colour": GREY, "Patches": 0.0, "Rock": 0.0, "Snow": 0.0})
def _ground_colour(
    nodes: ShaderNodes, colour: Wire, patches: Wire, bare: Wire, white: Wire
) -> dict[str, Wire]:
    """Sharpens the borders of rock and snow in the vertex colours."""
    rock, snow = (nodes.number(attribute_name(each)) for each in ("rock", "snow"))
    detail = nodes.vector(STONE) * ((bare - rock) * (1 - white))
    detail += nodes.vector(FROST) * (white - snow)
    seen, damp = shore(nodes, patches)
    colour += (detail + nodes.vector(BED)) * seen
    return {"Colour": dim_highlights(colour.math("MAXIMUM", 0.005)) * damp}


@shader_group("Soil", {"Colour": GREY, "Patches": 0.0, "Snow": 0.0, "Relief": 0.4})
def _soil(
    nodes: ShaderNodes, colour: Wire, patches: Wire, white: Wire, relief: Wire
) -> dict[str, Wire]:
    """Grass and earth with clods, and smooth snow and ice."""
    clods = noise(nodes.position(), 2.6, 6, 0.72)
    rough = 1 - 0.8 * white.math("MAXIMUM", nodes.number(attribute_name("icy")))
    # Patches of yellower and of bluer growth.
    colour = colour * (1 + (patches * (1.7, 1.05, 0.7) + clods * (1.7, 1.4, 1.2)) * rough)
    return {"Shader": nodes.diffuse(colour, nodes.bump(clods * relief * rough))}


@shader_group("Sand", {"Colour": GREY, "Patches": 0.0, "Ripples": 0.02})
def _sand(nodes: ShaderNodes, colour: Wire, patches: Wire, height_m: Wire) -> dict[str, Wire]:
    """Sand, with ripples near the camera."""
    position = nodes.position()
    pattern = {"Vector": position, "Scale": 0.7, "Distortion": 7, "Detail": 1, "Detail Scale": 0.9}
    ripples = wire(nodes.tree, "ShaderNodeTexWave", pattern, 1, bands_direction="DIAGONAL")
    near = nodes.distance().smoothstep(20, 160, 1, 0) * patches.smoothstep(-0.2, 0.2, 0.25, 1)
    colour = colour * (1 + 0.25 * patches + 0.35 * noise(position, 0.6, 4, 0.85))
    return {"Shader": nodes.diffuse(colour, nodes.bump(ripples * height_m, near))}


def _voronoi_blocks(nodes: ShaderNodes, pattern: dict[str, Any]) -> tuple[Wire, Wire]:
    """Return the distance from the centre of each Voronoi cell, and a random number per cell."""
    joints = add_node(
        nodes.tree, "ShaderNodeTexVoronoi", pattern, distance="CHEBYCHEV", normalize=True
    )
    return Wire(joints.outputs["Distance"]), Wire(joints.outputs["Color"]).xyz()[0]


@shader_group("Slabs", {"Colour": GREY, "Normal": ORIGIN, "Slab Size": 5.5})
def _slabs(nodes: ShaderNodes, colour: Wire, normal: Wire, size_m: Wire) -> dict[str, Wire]:
    """The small slabs and thin strata of rock near the camera."""
    lumps = noise(position := nodes.position(), 9, 8, 0.64)
    x, y, z = (position + lumps * (2.6, 2.6, 1.1)).xyz()
    pattern = {"Vector": vector(0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x, 1.7 * z), "Scale": 1 / size_m}
    slabs, random = _voronoi_blocks(
        nodes, pattern | {"Detail": 2, "Roughness": 0.36, "Lacunarity": 3.9}
    )
    beds = noise(vector(0.07 * x, 0.07 * y, z), 1.1, 3, 0.7)
    shade = (0.84 + 0.36 * random + 0.6 * beds) * slabs.smoothstep(0.45, 0.75, 1.04, 0.66)
    return {
        "Colour": colour * shade * (1 + lumps * (0.9, 0.75, 0.5)),
        "Normal": nodes.bump(1.7 * lumps - 1.6 * slabs + 0.3 * beds, 1, normal),
    }


@shader_group("Crags", {"Colour": GREY, "Block Size": 55.0})
def _crags(nodes: ShaderNodes, colour: Wire, size_m: Wire) -> dict[str, Wire]:
    """The large blocks and beds of a cliff."""
    x, y, z = (position := nodes.position()).xyz()
    crags = noise(position, 130, 7, 0.6)
    # Jointed rock: each Voronoi cell is a block with its own shade and dark edges.
    pattern = {"Vector": position + crags * (34, 34, 20), "Scale": 1 / size_m}
    blocks, random = _voronoi_blocks(
        nodes, pattern | {"Detail": 2, "Roughness": 0.42, "Lacunarity": 3.7}
    )
    beds = noise(vector(0.03 * x, 0.03 * y, z + 16 * crags), 12, 4, 0.8)
    shade = (0.62 + 0.76 * random + 1.15 * beds) * blocks.smoothstep(0.45, 0.72, 1.06, 0.6)
    # Rock that caves have carved has real relief, so it needs less from the texture.
    carved = nodes.number(attribute_name("change"))
    return {
        "Colour": colour * (0.6 * carved).mix(shade, 0.92) * (1 + crags * (0.8, 0.55, 0.25)),
        "Normal": nodes.bump(30 * crags - 26 * blocks + 3 * beds, 1 - 0.7 * carved),
    }


@shader_group("Rock", {"Colour": GREY, "Block Size": 55.0, "Slab Size": 5.5})
def _rock(nodes: ShaderNodes, colour: Wire, block_m: Wire, slab_m: Wire) -> dict[str, Wire]:
    """Jointed and bedded rock, with more detail near the camera."""
    colour, normal = _crags(nodes, colour, block_m)
    far, close = (
        nodes.diffuse(colour, normal),
        nodes.diffuse(*_slabs(nodes, colour, normal, slab_m)),
    )
    return {"Shader": nodes.blend(nodes.distance().smoothstep(*_NEAR_M, 1, 0), far, close)}


@shader_group("Canopy", {"Colour": GREY, "Patches": 0.0, "Crown Size": 9.0})
def _canopy(nodes: ShaderNodes, colour: Wire, patches: Wire, crown_m: Wire) -> dict[str, Wire]:
    """Tree crowns at their true size, since distant forest has too few instances to close."""
    pattern = {"Vector": (position := nodes.position()), "Scale": 1 / crown_m}
    crowns = add_node(nodes.tree, "ShaderNodeTexVoronoi", pattern, voronoi_dimensions="2D")
    away, random = Wire(crowns.outputs["Distance"]), Wire(crowns.outputs["Color"]).xyz()[0]
    shade = away.smoothstep(0.25, 0.75, 1.15, 0.15) * (0.65 + 0.7 * random) * (1 + 1.2 * patches)
    outward = (position - Wire(crowns.outputs["Position"])) * ((3, 3, 0) / crown_m)
    up = wire(nodes.tree, "ShaderNodeNewGeometry", output="Normal")
    return {"Shader": nodes.diffuse(colour * shade, (up + outward).math("NORMALIZE"))}


@stored_as("faceted ground")
def faceted_ground_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    return shading.finish(shading.diffuse(dim_highlights(shading.colour) * 0.9))


@stored_as("ground")
def ground_material(name: str) -> bpy.types.Material:
    """Blend soil, sand, forest canopy and rock by the terrain's attributes."""
    shading = Shading(name)
    patches, bare, white, sand, canopy, rock = ground_masks(shading)
    (colour,) = _ground_colour(shading, shading.colour, patches, bare, white)
    (surface,) = _soil(shading, colour, patches, white)
    for label, mask, (over,) in (
        ("Sand", sand, _sand(shading, colour, patches)),
        ("Canopy", canopy, _canopy(shading, colour, patches)),
        ("Rock", rock, _rock(shading, colour)),
    ):
        surface = shading.blend(mask, surface, over)
        surface.socket.node.label = f"Add {label}"
    return shading.finish(surface)
