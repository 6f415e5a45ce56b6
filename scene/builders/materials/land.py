"""The ground, with the detail that is too small for its vertices."""

from typing import Any

import bpy

from ....generators.views.land import BED, FROST, STONE, attribute_name
from ...data.nodes import Wire, add_node, noise, vector, wire
from ...data.parts import stored_as
from .parts import Shading

_CROWN_M = 9
# From the camera: where the forest's floor gives way to a picture of its crowns.
_CANOPY_M = (250, 900)
# Where the small blocks of rock fade.
_NEAR_M = (350, 700)


def _crisp(share: Wire, fray: Wire) -> Wire:
    """Turn a soft border into a ragged one. Shares of 0 and 1 stay."""
    return (share + fray * (share * (1 - share)).math("SQRT")).step(0.44, 0.56)


def _unglaring(colour: Wire) -> Wire:
    """Dim snow and pale sand, whose form would be lost in full sun."""
    return colour * colour.parts()[1].step(0.25, 0.95, 1, 0.62)


def _soil(shading: Shading, colour: Wire, place: Wire, broad: Wire, smooth: Wire) -> Wire:
    clods = noise(place, 2.6, 6, 0.72)
    rough = 1 - 0.8 * smooth
    # Patches of yellower and of bluer growth.
    colour = colour * (1 + (broad * (1.7, 1.05, 0.7) + clods * (1.7, 1.4, 1.2)) * rough)
    return shading.matte(colour, shading.bumps(clods * 0.4 * rough))


def _sand(shading: Shading, colour: Wire, place: Wire, broad: Wire) -> Wire:
    pattern = {"Vector": place, "Scale": 0.7, "Distortion": 7, "Detail": 1, "Detail Scale": 0.9}
    ripples = wire(shading.tree, "ShaderNodeTexWave", pattern, 1, bands_direction="DIAGONAL")
    near = shading.distance().step(20, 160, 1, 0) * broad.step(-0.2, 0.2, 0.25, 1)
    grain = noise(place, 0.6, 4, 0.85)
    return shading.matte(
        colour * (1 + 0.25 * broad + 0.35 * grain), shading.bumps(ripples * 0.02, near)
    )


def _blocks(shading: Shading, pattern: dict[str, Any]) -> tuple[Wire, Wire]:
    """Return the distance from the middle of a block of stone, and a random number for each."""
    joints = add_node(
        shading.tree, "ShaderNodeTexVoronoi", pattern, distance="CHEBYCHEV", normalize=True
    )
    return Wire(joints.outputs["Distance"]), Wire(joints.outputs["Color"]).parts()[0]


def _near_rock(shading: Shading, colour: Wire, place: Wire, normal: Wire) -> Wire:
    """Break the stone again, into the slabs and thin beds that show within a stone's throw."""
    lumps = noise(place, 9, 8, 0.64)
    x, y, z = (place + lumps * (2.6, 2.6, 1.1)).parts()
    pattern = {"Vector": vector(0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x, 1.7 * z), "Scale": 1 / 5.5}
    pattern |= {"Detail": 2, "Roughness": 0.36, "Lacunarity": 3.9}
    slabs, luck = _blocks(shading, pattern)
    beds = noise(vector(0.07 * x, 0.07 * y, z), 1.1, 3, 0.7)
    shade = (0.84 + 0.36 * luck + 0.6 * beds) * slabs.step(0.45, 0.75, 1.04, 0.66)
    colour = colour * shade * (1 + lumps * (0.9, 0.75, 0.5))
    return shading.matte(colour, shading.bumps(1.7 * lumps - 1.6 * slabs + 0.3 * beds, 1, normal))


def _rock(shading: Shading, colour: Wire, place: Wire) -> Wire:
    x, y, z = place.parts()
    crags = noise(place, 130, 7, 0.6)
    warped = place + crags * (34, 34, 20)
    # Stone breaks into blocks, each with a face of its own, along joints that hold shadow.
    pattern = {"Vector": warped, "Scale": 1 / 55, "Detail": 2, "Roughness": 0.42, "Lacunarity": 3.7}
    blocks, luck = _blocks(shading, pattern)
    beds = noise(vector(0.03 * x, 0.03 * y, z + 16 * crags), 12, 4, 0.8)
    shade = (0.62 + 0.76 * luck + 1.15 * beds) * blocks.step(0.45, 0.72, 1.06, 0.6)
    # Carved rock has its large forms already.
    carved = shading.number(attribute_name("change"))
    colour = colour * (0.6 * carved).mix(shade, 0.92) * (1 + crags * (0.8, 0.55, 0.25))
    relief = 30 * crags - 26 * blocks + 3 * beds
    normal = shading.bumps(relief, 1 - 0.7 * carved)
    near = shading.distance().step(*_NEAR_M, 1, 0)
    return shading.blend(
        near, shading.matte(colour, normal), _near_rock(shading, colour, place, normal)
    )


def _canopy(shading: Shading, colour: Wire, place: Wire, broad: Wire) -> Wire:
    """Draw crowns at their true size, for forest that has too few trees to close."""
    pattern = {"Vector": place, "Scale": 1 / _CROWN_M}
    crowns = add_node(shading.tree, "ShaderNodeTexVoronoi", pattern, voronoi_dimensions="2D")
    away, luck = Wire(crowns.outputs["Distance"]), Wire(crowns.outputs["Color"]).parts()[0]
    shade = away.step(0.25, 0.75, 1.15, 0.15) * (0.65 + 0.7 * luck) * (1 + 1.2 * broad)
    outward = (place - Wire(crowns.outputs["Position"])) * (3 / _CROWN_M, 3 / _CROWN_M, 0)
    up = wire(shading.tree, "ShaderNodeNewGeometry", output="Normal")
    return shading.matte(colour * shade, (up + outward).math("NORMALIZE"))


@stored_as("faceted ground")
def faceted_ground_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    return shading.finish(shading.matte(_unglaring(shading.colour) * 0.9))


@stored_as("ground")
def ground_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    place = shading.place()
    rock, snow, forest, level = (
        shading.number(attribute_name(each)) for each in ("rock", "snow", "forest", "water_level")
    )
    broad = noise(place, 45, 6, 0.72)
    bare, white = _crisp(rock, 5.5 * broad), _crisp(snow, -5 * broad)
    above_m = place.parts()[2] - level
    detail = shading.vector(STONE) * ((bare - rock) * (1 - white)) + shading.vector(FROST) * (
        white - snow
    )
    colour = shading.colour + (detail + shading.vector(BED)) * above_m.step(-1.8, 0)
    damp = (above_m + 0.3 * broad).step(0.05, 0.35, 0.62, 1)
    colour = _unglaring(colour.math("MAXIMUM", 0.005)) * damp

    sandy = _crisp(shading.number(attribute_name("sandy")), 3 * broad)
    surface = _soil(shading, colour, place, broad, white)
    surface = shading.blend(sandy * (1 - white), surface, _sand(shading, colour, place, broad))
    wooded = _crisp(forest, 4 * broad) * shading.distance().step(*_CANOPY_M) * (1 - white)
    surface = shading.blend(wooded, surface, _canopy(shading, colour, place, broad))
    return shading.finish(shading.blend(bare * (1 - white), surface, _rock(shading, colour, place)))
