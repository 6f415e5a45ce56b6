"""Water materials, animated by the scene's time."""

import bpy

from ...data.nodes import Value, Wire, noise, vector, wire
from ...data.parts import stored_as
from .parts import Shading

_FOAM = (0.8, 0.8, 0.78, 1)
# The wavelength and the period of the breakers.
_SURF_M, _SURF_S = 19, 7
# The flow map's period: a ripple pattern drifts this long while it fades in and out.
_CYCLE_S = 3
_FALL_SPEED = 9


def _surface(
    shading: Shading, normal: Wire | None, roughness: Wire | float, foam: Wire, white: Value = _FOAM
) -> Wire:
    """Mix the water's body, its reflection and foam.

    The reflectance is Schlick's approximation of Fresnel's, for a view angle a from the normal:

        R = 0.02 + (0.9 - 1.3 * roughness) * (1 - abs(cos(a)))^5

    0.02 is that of water seen head-on. The factor for roughness was set by eye.
    """
    # EEVEE's default, dithered transparency, stays grainy for many samples.
    shading.material.surface_render_method = "BLENDED"
    tree, tilt = shading.tree, {"Normal": normal} if normal else {}
    body = shading.blend(
        shading.alpha,
        wire(tree, "ShaderNodeBsdfTransparent"),
        shading.diffuse(shading.colour, normal),
    )
    mirror = wire(
        tree, "ShaderNodeBsdfAnisotropic", {"Color": (1, 1, 1, 1), "Roughness": roughness, **tilt}
    )
    # Unlike the Fresnel node, this is the same from below, so sunlight reaches the bed.
    grazing = wire(tree, "ShaderNodeLayerWeight", {"Blend": 0.5, **tilt}, "Facing")
    reflectance = 0.02 + grazing.math("POWER", 5) * (0.9 - 1.3 * roughness)
    return shading.blend(foam, shading.blend(reflectance, body, mirror), shading.diffuse(white))


def _finish_at_edge(shading: Shading, water: Wire, dry: Wire) -> bpy.types.Material:
    """Finish the material, making it fully transparent where `dry` is 1."""
    return shading.finish(
        shading.blend(dry, water, wire(shading.tree, "ShaderNodeBsdfTransparent"))
    )


def _waves(shading: Shading, position: Wire, seconds: Wire) -> Wire:
    """Return the height in metres of a long swell that travels downwind, plus a shorter chop."""
    wind = shading.vector("swell")
    east, north, _ = wind.xyz()
    along = position.math("DOT_PRODUCT", wind)
    across = position.math("DOT_PRODUCT", vector(north, 0 - east, 0))
    swell = noise(vector(along + 0.5 * across - 6 * seconds, 0.5 * across, 0.8 * seconds), 26, 1)
    chop = noise(vector(along - 1.6 * seconds, 0.55 * across, 0.7 * seconds), 3.2, 2.5)
    return 2.4 * swell * shading.number("shore").smoothstep(0, 90, 0.15, 1) + 0.34 * chop


@stored_as("water")
def water_material(name: str) -> bpy.types.Material:
    """The sea, with swell, breakers on exposed shores, and swash."""
    shading = Shading(name)
    position, seconds = shading.position(), shading.seconds()
    depth, shore, exposure = map(shading.number, ("depth", "shore", "exposure"))
    drifting = position + vector(0, 0, 0.35 * seconds)
    sets, lace = noise(drifting, 55, 3, 0.6), noise(drifting, 1.6, 4, 0.75)
    # Each breaker has a sharp front toward the land, and trails its foam behind it.
    age = (shore / _SURF_M + seconds / _SURF_S + 2.2 * sets).math("FRACT")
    breaker = age.smoothstep(0, 0.04) * age.smoothstep(0.04, 0.7, 1, 0)
    surf = exposure * (shore + 150 * sets).smoothstep(4, 62, 1, 0) * depth.smoothstep(3, 14, 1, 0)
    # Swash: the waterline runs up and down the beach, out of phase along the shore.
    ebb = 0.05 + 0.035 * (seconds * (6.2832 / _SURF_S) + 16 * sets).math("SINE")
    film = depth - ebb - 0.16 * noise(drifting, 5, 2)
    edge = (
        film.smoothstep(0, 0.14, 0.75, 0) * shore.smoothstep(8, 24, 1, 0) * (0.6 + 0.4 * exposure)
    )
    froth = (surf * (0.24 + 0.6 * breaker)).math("MAXIMUM", edge)
    foam = (froth + 1.9 * lace).smoothstep(0.45, 0.85, 0, 0.9) * froth.smoothstep(0, 0.2)
    # Weed and reefs show through the shallows, between paler sand.
    weed = (
        (noise(position, 230, 4, 0.65) * 7).smoothstep(-0.2, 1)
        * depth.smoothstep(1.5, 5)
        * depth.smoothstep(8, 30, 1, 0)
    )
    shading.colour *= weed.mix(depth.smoothstep(1, 9, 1.35, 1) * (1, 1, 1), (0.55, 0.56, 0.68))
    # Distant waves are smaller than a pixel, so they become roughness instead.
    far = shading.distance().smoothstep(30, 2500)
    normal = shading.bump(_waves(shading, position, seconds), 0.55 + 0.45 * exposure)
    water = _surface(shading, normal, far.mix(0.07, 0.26), foam)
    dry = film.smoothstep(0, 0.012, 1, 0) * (shore < 24)
    return _finish_at_edge(shading, water, dry)


def _veil(position: Wire, seconds: Wire) -> Wire:
    """Return upright noise: fine streaks that sink, and broad strands that stay and show afar."""
    strands = noise(position * (1, 1, 0.14), 6, 1.5)
    sinking = (position + vector(0, 0, _FALL_SPEED * seconds)) * (1, 1, 0.09)
    return 0.8 * noise(sinking, 0.9, 3, 0.7) + 0.9 * strands


@stored_as("calm water")
def calm_water_material(name: str) -> bpy.types.Material:
    """Rivers and lakes, with a flow map (after Vlachos 2010).

    Two copies of the ripples drift along the attribute `current`, half a period apart, and are
    cross-faded so that each resets while it is invisible.
    """
    shading = Shading(name)
    position, seconds, current = shading.position(), shading.seconds(), shading.vector("current")
    first, second = (((seconds / _CYCLE_S + start).math("FRACT") - 0.5) for start in (0, 0.5))
    # Fresh water scatters less light back than the sea, so it is darker.
    shading.colour *= 0.6
    position = position + vector(0, 0, 0.15 * seconds)
    one, other = (
        noise(position - current * (age * _CYCLE_S), 2.2, 2.5, 0.6) for age in (first, second)
    )
    ripples, speed = (2 * first.math("ABSOLUTE")).mix(one, other), current.math("LENGTH")
    rapids = (speed.smoothstep(1.3, 3.2, 0, 0.62) + 1.6 * ripples).smoothstep(
        0.45, 0.75
    ) * speed.smoothstep(1.2, 1.5)
    falling, veil = speed.smoothstep(2.9, 3.8), _veil(shading.position(), seconds)
    rapids = falling.mix(rapids, 1)
    # Foam in full sun would clip to a blank white, so it has shadows of its own.
    white = (falling.mix(ripples, veil).smoothstep(-0.22, 0.2)).mix(
        (0.3, 0.36, 0.4), (0.7, 0.7, 0.7)
    )
    normal = shading.bump(ripples * speed.smoothstep(0, 2, 0.045, 0.3))
    roughness = shading.distance().smoothstep(30, 2500, 0.04, 0.16)
    water = _surface(shading, normal, roughness, rapids, white)
    # Near the camera, noise roughens the waterline to hide the grid's straight edges.
    fray = (0.3 * noise(shading.position(), 2.5, 3) + 0.05) * shading.distance().smoothstep(
        30, 150, 1, 0
    )
    depth = shading.number("depth")
    # The rock shows between the strands of a fall, and most toward its edges.
    gaps = falling * (veil + depth.smoothstep(0, 0.35, -0.14, 0.12)).smoothstep(-0.06, 0.06, 1, 0)
    dry = (fray - depth).smoothstep(-0.015, 0) * (fray > 0)
    return _finish_at_edge(shading, water, dry.math("MAXIMUM", gaps))


@stored_as("faceted water")
def faceted_water_material(name: str) -> bpy.types.Material:
    """Low-poly water, with a sharp line of foam that moves in and out."""
    shading = Shading(name)
    swash = 0.36 + 0.2 * (shading.seconds() * 1.3 + 9 * noise(shading.position(), 90, 0)).math(
        "SINE"
    )
    return shading.finish(_surface(shading, None, 0.3, shading.number("depth") < swash))
