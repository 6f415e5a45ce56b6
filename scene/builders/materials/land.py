"""The ground's materials, which add the detail that is smaller than the mesh's cells."""

from typing import Any

import bpy

from ....generators.views.land import BED, FROST, STONE, attribute_name
from ...data.nodes import Wire, add_node, noise, vector, wire
from ...data.parts import stored_as
from .parts import Shading

_CROWN_M = 9
# Camera distances over which the forest floor fades into a texture of tree crowns.
_CANOPY_M = (250, 900)
# Camera distances over which the fine detail of rock fades out.
_NEAR_M = (350, 700)


def _ragged_edge(mask: Wire, edge_noise: Wire) -> Wire:
    """Threshold a soft mask into a sharp, noisy edge. Values of 0 and 1 are unchanged."""
    return (mask + edge_noise * (mask * (1 - mask)).math("SQRT")).smoothstep(0.44, 0.56)


def _dim_highlights(colour: Wire) -> Wire:
    """Darken snow and pale sand, which would clip to white in full sun."""
    return colour * colour.xyz()[1].smoothstep(0.25, 0.95, 1, 0.62)


def _soil(shading: Shading, colour: Wire, position: Wire, broad: Wire, smooth: Wire) -> Wire:
    clods = noise(position, 2.6, 6, 0.72)
    rough = 1 - 0.8 * smooth
    # Patches of yellower and of bluer growth.
    colour = colour * (1 + (broad * (1.7, 1.05, 0.7) + clods * (1.7, 1.4, 1.2)) * rough)
    return shading.diffuse(colour, shading.bump(clods * 0.4 * rough))


def _sand(shading: Shading, colour: Wire, position: Wire, broad: Wire) -> Wire:
    pattern = {"Vector": position, "Scale": 0.7, "Distortion": 7, "Detail": 1, "Detail Scale": 0.9}
    ripples = wire(shading.tree, "ShaderNodeTexWave", pattern, 1, bands_direction="DIAGONAL")
    near = shading.distance().smoothstep(20, 160, 1, 0) * broad.smoothstep(-0.2, 0.2, 0.25, 1)
    grain = noise(position, 0.6, 4, 0.85)
    return shading.diffuse(
        colour * (1 + 0.25 * broad + 0.35 * grain), shading.bump(ripples * 0.02, near)
    )


def _voronoi_blocks(shading: Shading, pattern: dict[str, Any]) -> tuple[Wire, Wire]:
    """Return the distance from the centre of each Voronoi cell, and a random number per cell."""
    joints = add_node(
        shading.tree, "ShaderNodeTexVoronoi", pattern, distance="CHEBYCHEV", normalize=True
    )
    return Wire(joints.outputs["Distance"]), Wire(joints.outputs["Color"]).xyz()[0]


def _near_rock(shading: Shading, colour: Wire, position: Wire, normal: Wire) -> Wire:
    """Add the small slabs and thin strata that show close to the camera."""
    lumps = noise(position, 9, 8, 0.64)
    x, y, z = (position + lumps * (2.6, 2.6, 1.1)).xyz()
    pattern = {"Vector": vector(0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x, 1.7 * z), "Scale": 1 / 5.5}
    pattern |= {"Detail": 2, "Roughness": 0.36, "Lacunarity": 3.9}
    slabs, random = _voronoi_blocks(shading, pattern)
    beds = noise(vector(0.07 * x, 0.07 * y, z), 1.1, 3, 0.7)
    shade = (0.84 + 0.36 * random + 0.6 * beds) * slabs.smoothstep(0.45, 0.75, 1.04, 0.66)
    colour = colour * shade * (1 + lumps * (0.9, 0.75, 0.5))
    return shading.diffuse(colour, shading.bump(1.7 * lumps - 1.6 * slabs + 0.3 * beds, 1, normal))


def _rock(shading: Shading, colour: Wire, position: Wire) -> Wire:
    x, y, z = position.xyz()
    crags = noise(position, 130, 7, 0.6)
    warped = position + crags * (34, 34, 20)
    # Jointed rock: each Voronoi cell is a block with its own shade and dark edges.
    pattern = {"Vector": warped, "Scale": 1 / 55, "Detail": 2, "Roughness": 0.42, "Lacunarity": 3.7}
    blocks, random = _voronoi_blocks(shading, pattern)
    beds = noise(vector(0.03 * x, 0.03 * y, z + 16 * crags), 12, 4, 0.8)
    shade = (0.62 + 0.76 * random + 1.15 * beds) * blocks.smoothstep(0.45, 0.72, 1.06, 0.6)
    # Rock that caves have carved has real relief, so it needs less from the texture.
    carved = shading.number(attribute_name("change"))
    colour = colour * (0.6 * carved).mix(shade, 0.92) * (1 + crags * (0.8, 0.55, 0.25))
    relief = 30 * crags - 26 * blocks + 3 * beds
    normal = shading.bump(relief, 1 - 0.7 * carved)
    near = shading.distance().smoothstep(*_NEAR_M, 1, 0)
    return shading.blend(
        near, shading.diffuse(colour, normal), _near_rock(shading, colour, position, normal)
    )


def _canopy(shading: Shading, colour: Wire, position: Wire, broad: Wire) -> Wire:
    """Draw tree crowns at their true size, since distant forest has too few instances to close."""
    pattern = {"Vector": position, "Scale": 1 / _CROWN_M}
    crowns = add_node(shading.tree, "ShaderNodeTexVoronoi", pattern, voronoi_dimensions="2D")
    away, random = Wire(crowns.outputs["Distance"]), Wire(crowns.outputs["Color"]).xyz()[0]
    shade = away.smoothstep(0.25, 0.75, 1.15, 0.15) * (0.65 + 0.7 * random) * (1 + 1.2 * broad)
    outward = (position - Wire(crowns.outputs["Position"])) * (3 / _CROWN_M, 3 / _CROWN_M, 0)
    up = wire(shading.tree, "ShaderNodeNewGeometry", output="Normal")
    return shading.diffuse(colour * shade, (up + outward).math("NORMALIZE"))


@stored_as("faceted ground")
def faceted_ground_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    return shading.finish(shading.diffuse(_dim_highlights(shading.colour) * 0.9))


@stored_as("ground")
def ground_material(name: str) -> bpy.types.Material:
    """Blend soil, sand, forest canopy and rock by the terrain's attributes."""
    shading = Shading(name)
    position = shading.position()
    rock, snow, forest, level = (
        shading.number(attribute_name(each)) for each in ("rock", "snow", "forest", "water_level")
    )
    broad = noise(position, 45, 6, 0.72)
    bare, white = _ragged_edge(rock, 5.5 * broad), _ragged_edge(snow, -5 * broad)
    above_m = position.xyz()[2] - level
    detail = shading.vector(STONE) * ((bare - rock) * (1 - white)) + shading.vector(FROST) * (
        white - snow
    )
    colour = shading.colour + (detail + shading.vector(BED)) * above_m.smoothstep(-1.8, 0)
    damp = (above_m + 0.3 * broad).smoothstep(0.05, 0.35, 0.62, 1)
    colour = _dim_highlights(colour.math("MAXIMUM", 0.005)) * damp

    sandy = _ragged_edge(shading.number(attribute_name("sandy")), 3 * broad)
    smooth = white.math("MAXIMUM", shading.number(attribute_name("icy")))
    surface = _soil(shading, colour, position, broad, smooth)
    surface = shading.blend(sandy * (1 - white), surface, _sand(shading, colour, position, broad))
    wooded = (
        _ragged_edge(forest, 4 * broad) * shading.distance().smoothstep(*_CANOPY_M) * (1 - white)
    )
    surface = shading.blend(wooded, surface, _canopy(shading, colour, position, broad))
    return shading.finish(
        shading.blend(bare * (1 - white), surface, _rock(shading, colour, position))
    )
