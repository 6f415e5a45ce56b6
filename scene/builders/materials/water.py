"""Water materials, animated by the scene's time."""

import bpy

from ...data.nodes import Wire, noise, vector, wire
from ...data.parts import stored_as
from .groups import GREY, ORIGIN, Inputs, shader_group
from .parts import ShaderNodes, Shading

_FOAM = (0.8, 0.8, 0.78, 1.0)
# The flow map's period: a ripple pattern drifts this long while it fades in and out.
_CYCLE_S = 3
_SURFACE: Inputs = {"Colour": GREY, "Opacity": 1.0, "Normal": ORIGIN, "Roughness": 0.1, "Foam": 0.0}


@shader_group("Water Surface", _SURFACE | {"Foam Colour": _FOAM})
def _surface(
    nodes: ShaderNodes,
    colour: Wire,
    opacity: Wire,
    normal: Wire,
    roughness: Wire,
    foam: Wire,
    white: Wire,
) -> dict[str, Wire]:
    """Mixes the water's body, its reflection and foam.

    The reflectance is Schlick's approximation of Fresnel's, for a view angle a from the normal:

        R = 0.02 + (0.9 - 1.3 * roughness) * (1 - abs(cos(a)))^5

    0.02 is that of water seen head-on. The factor for roughness was set by eye.
    """
    body = nodes.blend(opacity, nodes.clear(), nodes.diffuse(colour, normal))
    mirror = nodes.mirror(roughness, normal)
    # Unlike the Fresnel node, this is the same from below, so sunlight reaches the bed.
    reflectance = 0.02 + nodes.grazing(normal).math("POWER", 5) * (0.9 - 1.3 * roughness)
    water = nodes.blend(reflectance, body, mirror)
    return {"Shader": nodes.blend(foam, water, nodes.diffuse(white))}


def _water(name: str) -> Shading:
    shading = Shading(name)
    # EEVEE's default, dithered transparency, stays grainy for many samples.
    shading.material.surface_render_method = "BLENDED"
    return shading


def _finish_at_edge(shading: Shading, water: Wire, dry: Wire) -> bpy.types.Material:
    """Finish the material, making it fully transparent where `dry` is 1."""
    surface = shading.blend(dry, water, shading.clear())
    surface.socket.node.label = "End at the Shore"
    return shading.finish(surface)


@shader_group("Sea Waves", {"Seconds": 0.0, "Swell": 2.4, "Chop": 0.34})
def _waves(nodes: ShaderNodes, seconds: Wire, swell_m: Wire, chop_m: Wire) -> dict[str, Wire]:
    """A long swell that travels downwind, and a shorter chop."""
    position, wind = nodes.position(), nodes.vector("swell")
    east, north, _ = wind.xyz()
    along = position.math("DOT_PRODUCT", wind)
    across = position.math("DOT_PRODUCT", vector(north, 0 - east, 0))
    swell = noise(vector(along + 0.5 * across - 6 * seconds, 0.5 * across, 0.8 * seconds), 26, 1)
    chop = noise(vector(along - 1.6 * seconds, 0.55 * across, 0.7 * seconds), 3.2, 2.5)
    height_m = swell_m * swell * nodes.number("shore").smoothstep(0, 90, 0.15, 1) + chop_m * chop
    return {
        "Normal": nodes.bump(height_m, 0.55 + 0.45 * nodes.number("exposure")),
        # Distant waves are smaller than a pixel, so they become roughness instead.
        "Roughness": nodes.distance().smoothstep(30, 2500, 0.07, 0.26),
    }


@shader_group("Breakers", {"Periods": 0.0, "Sets": 0.0, "Spacing": 19.0})
def _breakers(nodes: ShaderNodes, periods: Wire, sets: Wire, spacing_m: Wire) -> dict[str, Wire]:
    """Lines of froth that run in to exposed shores."""
    depth, shore, exposure = map(nodes.number, ("depth", "shore", "exposure"))
    # Each breaker has a sharp front toward the land, and trails its foam behind it.
    age = (shore / spacing_m + periods + 2.2 * sets).math("FRACT")
    breaker = age.smoothstep(0, 0.04) * age.smoothstep(0.04, 0.7, 1, 0)
    surf = exposure * (shore + 150 * sets).smoothstep(4, 62, 1, 0) * depth.smoothstep(3, 14, 1, 0)
    return {"Froth": surf * (0.24 + 0.6 * breaker)}


@shader_group("Swash", {"Periods": 0.0, "Sets": 0.0, "Noise": 0.0})
def _swash(nodes: ShaderNodes, periods: Wire, sets: Wire, lobes: Wire) -> dict[str, Wire]:
    """Runs the waterline up and down the beach, out of phase along the shore."""
    depth, shore, exposure = map(nodes.number, ("depth", "shore", "exposure"))
    film = depth - (0.05 + 0.035 * (periods * 6.2832 + 16 * sets).math("SINE")) - 0.16 * lobes
    edge = film.smoothstep(0, 0.14, 0.75, 0) * shore.smoothstep(8, 24, 1, 0)
    return {
        "Froth": edge * (0.6 + 0.4 * exposure),
        "Dry": film.smoothstep(0, 0.012, 1, 0) * (shore < 24),
    }


@shader_group("Surf", {"Seconds": 0.0, "Period": 7.0, "Spacing": 19.0})
def _surf(nodes: ShaderNodes, seconds: Wire, period_s: Wire, spacing_m: Wire) -> dict[str, Wire]:
    """The foam of breakers and swash, and the beach that the swash leaves dry."""
    drifting, periods = nodes.position() + vector(0, 0, 0.35 * seconds), seconds / period_s
    sets, lace = noise(drifting, 55, 3, 0.6), noise(drifting, 1.6, 4, 0.75)
    edge, dry = _swash(nodes, periods, sets, noise(drifting, 5, 2))
    froth = _breakers(nodes, periods, sets, spacing_m)[0].math("MAXIMUM", edge)
    foam = (froth + 1.9 * lace).smoothstep(0.45, 0.85, 0, 0.9) * froth.smoothstep(0, 0.2)
    return {"Foam": foam, "Dry": dry}


@shader_group("Shallows", {"Colour": GREY})
def _shallows(nodes: ShaderNodes, colour: Wire) -> dict[str, Wire]:
    """Weed and reefs that show through shallow water, between paler sand."""
    depth = nodes.number("depth")
    weed = (noise(nodes.position(), 230, 4, 0.65) * 7).smoothstep(-0.2, 1)
    weed = weed * depth.smoothstep(1.5, 5) * depth.smoothstep(8, 30, 1, 0)
    sand = depth.smoothstep(1, 9, 1.35, 1) * (1, 1, 1)
    return {"Colour": colour * weed.mix(sand, (0.55, 0.56, 0.68))}


@stored_as("water")
def water_material(name: str) -> bpy.types.Material:
    """The sea, with swell, breakers on exposed shores, and swash."""
    shading = _water(name)
    (colour,), seconds = _shallows(shading, shading.colour), shading.seconds()
    (normal, roughness), (foam, dry) = _waves(shading, seconds), _surf(shading, seconds)
    (water,) = _surface(shading, colour, shading.alpha, normal, roughness, foam)
    return _finish_at_edge(shading, water, dry)


@shader_group("River Ripples", {"Seconds": 0.0})
def _ripples(nodes: ShaderNodes, seconds: Wire) -> dict[str, Wire]:
    """Ripples that ride the current, by a flow map (after Vlachos 2010).

    Two copies of them drift along the attribute `current`, half a period apart, and are cross-faded
    so that each resets while it is invisible.
    """
    position, current = nodes.position() + vector(0, 0, 0.15 * seconds), nodes.vector("current")
    first, second = (((seconds / _CYCLE_S + start).math("FRACT") - 0.5) for start in (0, 0.5))
    one, other = (
        noise(position - current * (age * _CYCLE_S), 2.2, 2.5, 0.6) for age in (first, second)
    )
    ripples, speed = (2 * first.math("ABSOLUTE")).mix(one, other), current.math("LENGTH")
    return {
        "Normal": nodes.bump(ripples * speed.smoothstep(0, 2, 0.045, 0.3)),
        "Roughness": nodes.distance().smoothstep(30, 2500, 0.04, 0.16),
        "Ripples": ripples,
        "Speed": speed,
    }


@shader_group("White Water", {"Seconds": 0.0, "Ripples": 0.0, "Speed": 0.0, "Fall Speed": 9.0})
def _white_water(
    nodes: ShaderNodes, seconds: Wire, ripples: Wire, speed: Wire, fall_speed: Wire
) -> dict[str, Wire]:
    """The foam of rapids, and the streaks and strands of waterfalls."""
    position, falling = nodes.position(), speed.smoothstep(2.9, 3.8)
    rapids = (speed.smoothstep(1.3, 3.2, 0, 0.62) + 1.6 * ripples).smoothstep(0.45, 0.75)
    # Upright noise: fine streaks that sink, and broad strands that stay and show from afar.
    sinking = (position + vector(0, 0, fall_speed * seconds)) * (1, 1, 0.09)
    veil = 0.8 * noise(sinking, 0.9, 3, 0.7) + 0.9 * noise(position * (1, 1, 0.14), 6, 1.5)
    # Foam in full sun would clip to a blank white, so it has shadows of its own.
    lit = falling.mix(ripples, veil).smoothstep(-0.22, 0.2)
    # The rock shows between the strands of a fall, and most toward its edges.
    thickness = veil + nodes.number("depth").smoothstep(0, 0.35, -0.14, 0.12)
    return {
        "Foam": falling.mix(rapids * speed.smoothstep(1.2, 1.5), 1),
        "Foam Colour": lit.mix((0.3, 0.36, 0.4), (0.7, 0.7, 0.7)),
        "Gaps": falling * thickness.smoothstep(-0.06, 0.06, 1, 0),
        "Falling": falling,
        "Streaks": veil,
    }


@shader_group("Spray", {"Gaps": 0.0, "Falling": 0.0, "Streaks": 0.0, "Opacity": 1.0})
def _spray(
    nodes: ShaderNodes, gaps: Wire, falling: Wire, streaks: Wire, opacity: Wire
) -> dict[str, Wire]:
    """Thins the veil before a tall fall, which sinks straight down, as its alpha fades."""
    is_veil = falling * ((nodes.vector("current") * (1, 1, 0)).math("LENGTH") < 0.001)
    spray = (1.3 * streaks + opacity).smoothstep(0.1, 1.1) * opacity.smoothstep(0, 0.3)
    return {"Gaps": is_veil.mix(gaps, 1 - spray)}


@shader_group("Banks", {"Gaps": 0.0})
def _banks(nodes: ShaderNodes, gaps: Wire) -> dict[str, Wire]:
    """Roughens the waterline near the camera, to hide the grid's straight edges."""
    near = nodes.distance().smoothstep(30, 150, 1, 0)
    fray = (0.3 * noise(nodes.position(), 2.5, 3) + 0.05) * near
    dry = (fray - nodes.number("depth")).smoothstep(-0.015, 0) * (fray > 0)
    return {"Dry": dry.math("MAXIMUM", gaps)}


@stored_as("calm water")
def calm_water_material(name: str) -> bpy.types.Material:
    """Rivers, lakes and waterfalls."""
    shading = _water(name)
    # Fresh water scatters less light back than the sea, so it is darker.
    colour, seconds = shading.colour * 0.6, shading.seconds()
    colour.socket.node.label = "Darken"
    normal, roughness, ripples, speed = _ripples(shading, seconds)
    foam, white, *fall = _white_water(shading, seconds, ripples, speed)
    (gaps,) = _spray(shading, *fall, shading.alpha)
    (water,) = _surface(shading, colour, shading.alpha, normal, roughness, foam, white)
    return _finish_at_edge(shading, water, *_banks(shading, gaps))


@shader_group("Foam Line", {"Seconds": 0.0})
def _foam_line(nodes: ShaderNodes, seconds: Wire) -> dict[str, Wire]:
    """A sharp line of foam that moves in and out."""
    swash = 0.36 + 0.2 * (seconds * 1.3 + 9 * noise(nodes.position(), 90, 0)).math("SINE")
    return {"Foam": nodes.number("depth") < swash}


@stored_as("faceted water")
def faceted_water_material(name: str) -> bpy.types.Material:
    """Low-poly water."""
    shading = _water(name)
    (foam,) = _foam_line(shading, shading.seconds())
    normal = wire(shading.tree, "ShaderNodeNewGeometry", output="Normal")
    return shading.finish(*_surface(shading, shading.colour, shading.alpha, normal, 0.3, foam))
