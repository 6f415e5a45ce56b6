"""Water that moves with the timeline."""

import bpy

from ...data.nodes import Wire, noise, vector, wire
from ...data.parts import stored_as
from .parts import Shading

_FOAM = (0.8, 0.8, 0.78, 1)
# The distance between breakers, and the time.
_SURF_M, _SURF_S = 19, 7
# A river's pattern is carried this long before it has faded into a fresh one.
_CYCLE_S = 3


def _surface(shading: Shading, normal: Wire | None, roughness: Wire | float, foam: Wire) -> Wire:
    # EEVEE would dither the clear water, which stays grainy for many samples.
    shading.material.surface_render_method = "BLENDED"
    tree, tilt = shading.tree, {"Normal": normal} if normal else {}
    body = shading.blend(
        shading.alpha,
        wire(tree, "ShaderNodeBsdfTransparent"),
        shading.matte(shading.colour, normal),
    )
    mirror = wire(
        tree, "ShaderNodeBsdfAnisotropic", {"Color": (1, 1, 1, 1), "Roughness": roughness, **tilt}
    )
    # Fresnel's curve, which is the same from below, so that sunlight reaches the bed.
    grazing = wire(tree, "ShaderNodeLayerWeight", {"Blend": 0.5, **tilt}, "Facing")
    mirrored = 0.02 + grazing.math("POWER", 5) * (0.9 - 1.3 * roughness)
    return shading.blend(foam, shading.blend(mirrored, body, mirror), shading.matte(_FOAM))


def _finish_at_edge(shading: Shading, water: Wire, dry: Wire) -> bpy.types.Material:
    return shading.finish(
        shading.blend(dry, water, wire(shading.tree, "ShaderNodeBsdfTransparent"))
    )


def _waves(shading: Shading, place: Wire, seconds: Wire) -> Wire:
    """Return the height of long crests that run with the wind, under a shorter chop."""
    wind = shading.vector("swell")
    east, north, _ = wind.parts()
    along = place.math("DOT_PRODUCT", wind)
    across = place.math("DOT_PRODUCT", vector(north, 0 - east, 0))
    swell = noise(vector(along + 0.5 * across - 6 * seconds, 0.5 * across, 0.8 * seconds), 26, 1)
    chop = noise(vector(along - 1.6 * seconds, 0.55 * across, 0.7 * seconds), 3.2, 2.5)
    return 2.4 * swell * shading.number("shore").step(0, 90, 0.15, 1) + 0.34 * chop


@stored_as("water")
def water_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    place, seconds = shading.place(), shading.seconds()
    depth, shore, exposure = map(shading.number, ("depth", "shore", "exposure"))
    drifting = place + vector(0, 0, 0.35 * seconds)
    sets, lace = noise(drifting, 55, 3, 0.6), noise(drifting, 1.6, 4, 0.75)
    # Each breaker has a sharp front toward the land, and trails its foam behind it.
    age = (shore / _SURF_M + seconds / _SURF_S + 2.2 * sets).math("FRACT")
    breaker = age.step(0, 0.04) * age.step(0.04, 0.7, 1, 0)
    surf = exposure * (shore + 150 * sets).step(4, 62, 1, 0) * depth.step(3, 14, 1, 0)
    # The water's edge runs up and down the sand, in tongues.
    ebb = 0.05 + 0.035 * (seconds * (6.2832 / _SURF_S) + 16 * sets).math("SINE")
    film = depth - ebb - 0.16 * noise(drifting, 5, 2)
    edge = film.step(0, 0.14, 0.75, 0) * shore.step(8, 24, 1, 0) * (0.6 + 0.4 * exposure)
    froth = (surf * (0.24 + 0.6 * breaker)).math("MAXIMUM", edge)
    foam = (froth + 1.9 * lace).step(0.45, 0.85, 0, 0.9) * froth.step(0, 0.2)
    # Weed and reefs show through the shallows, between paler sand.
    weed = (
        (noise(place, 230, 4, 0.65) * 7).step(-0.2, 1)
        * depth.step(1.5, 5)
        * depth.step(8, 30, 1, 0)
    )
    shading.colour *= weed.mix(depth.step(1, 9, 1.35, 1) * (1, 1, 1), (0.55, 0.56, 0.68))
    # Waves that are too far off to show blur the mirror instead.
    far = shading.distance().step(30, 2500)
    normal = shading.bumps(_waves(shading, place, seconds), 0.55 + 0.45 * exposure)
    water = _surface(shading, normal, far.mix(0.07, 0.26), foam)
    dry = film.step(0, 0.012, 1, 0) * (shore < 24)
    return _finish_at_edge(shading, water, dry)


@stored_as("calm water")
def calm_water_material(name: str) -> bpy.types.Material:
    """Return water whose ripples ride its `current` (after Vlachos 2010)."""
    shading = Shading(name)
    place, seconds, current = shading.place(), shading.seconds(), shading.vector("current")
    first, second = (((seconds / _CYCLE_S + start).math("FRACT") - 0.5) for start in (0, 0.5))
    # Fresh water has less in it that scatters light back.
    shading.colour *= 0.6
    place = place + vector(0, 0, 0.15 * seconds)
    one, other = (
        noise(place - current * (age * _CYCLE_S), 2.2, 2.5, 0.6) for age in (first, second)
    )
    ripples, speed = (2 * first.math("ABSOLUTE")).mix(one, other), current.math("LENGTH")
    rapids = (speed.step(1.3, 3.2, 0, 0.62) + 1.6 * ripples).step(0.45, 0.75) * speed.step(1.2, 1.5)
    normal = shading.bumps(ripples * speed.step(0, 2, 0.045, 0.3))
    water = _surface(shading, normal, shading.distance().step(30, 2500, 0.04, 0.16), rapids)
    # Near the camera, the edge frays, so that the grid's straight lines do not show.
    fray = (0.3 * noise(shading.place(), 2.5, 3) + 0.05) * shading.distance().step(30, 150, 1, 0)
    return _finish_at_edge(
        shading, water, (fray - shading.number("depth")).step(-0.015, 0) * (fray > 0)
    )


@stored_as("faceted water")
def faceted_water_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    swash = 0.36 + 0.2 * (shading.seconds() * 1.3 + 9 * noise(shading.place(), 90, 0)).math("SINE")
    return shading.finish(_surface(shading, None, 0.3, shading.number("depth") < swash))
