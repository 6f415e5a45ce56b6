"""The node groups that lay one of the recipe's materials over the ground."""

from ....generators.ecology.materials.entries import MaterialList
from ....generators.views.land import BED, FROST, STONE, attribute_name
from ....generators.views.materials import WEIGHTS
from ...data.nodes import Wire, noise
from .groups import GREY, ORIGIN, SHADER, Inputs, shader_group
from .land import ROCK_FRAY, dim_highlights, frayed, ground_masks, shore
from .parts import ShaderNodes

PAINTED = "Painted"


def weight_label(index: int) -> str:
    return f"Material {index + 1}"


@shader_group("Material Weights", {})
def material_weights(nodes: ShaderNodes) -> dict[str, Wire]:
    """Where the rules of each material hold, and where the land has vertex paint."""
    unpainted, *weights = (each for name in WEIGHTS for each in nodes.vector(name).xyz())
    change = (nodes.painted()[0].math("DOT_PRODUCT", (1, 1, 1)) - unpainted).math("ABSOLUTE")
    found = dict(zip(map(weight_label, range(MaterialList.most)), weights, strict=True))
    return {PAINTED: change.smoothstep(0.004, 0.04)} | found


_COVER: Inputs = {"Weight": 0.0, "Height": 0.5, "Blend": 0.3, "Fray": ROCK_FRAY, "Under Snow": 1.0}


@shader_group("Material Cover", _COVER)
def _cover(
    nodes: ShaderNodes, weight: Wire, height: Wire, blend: Wire, fray: Wire, under_snow: Wire
) -> dict[str, Wire]:
    """Ends a material along its relief: its high parts reach the furthest.

    It reaches a little further than a ground with the same weight and fray, so none of a ground
    that it replaces is left at the border.
    """
    patches, _, white, _, canopy, rock = ground_masks(nodes)
    middle, half = 0.5 - 0.27 * height * (1 - blend), 0.01 + 0.47 * blend * blend
    cover = frayed(weight, fray * patches).smoothstep(middle - half, middle + half)
    # Distant crowns stand in for trees, so they lie over all but rock.
    hidden = (white * under_snow).math("MAXIMUM", canopy * (1 - rock))
    seen, damp = shore(nodes, patches)
    return {"Cover": cover * (1 - hidden) * seen, "Brightness": damp}


@shader_group("Material Shading", {"Variation": 1.0, "Own Rock": 0.0})
def _shading(nodes: ShaderNodes, variation: Wire, usual: Wire) -> dict[str, Wire]:
    """Broad patches of warmer and cooler colour, and the dark gullies and beds of Orogen's rock.

    `usual` is the green of that rock, or 0 for a material that is no rock.
    """
    patches = noise(nodes.position() * (1, 1, 0.6), 240, 4, 0.65)
    rock, snow = (nodes.number(attribute_name(each)) for each in ("rock", "snow"))
    stone = nodes.painted()[0] + nodes.vector(BED) + nodes.vector(STONE) * (1 - rock)
    stone = (stone - nodes.vector(FROST) * snow).xyz()[1]
    geology = (usual > 0).mix(1, (stone / usual).math("MAXIMUM", 0.5).math("MINIMUM", 1.4))
    return {"Tint": variation.mix((1, 1, 1), (1 + patches * (1.3, 1.1, 0.9)) * geology)}


_SURFACE: Inputs = {"Colour": GREY, "Mean Colour": GREY, "Normal": ORIGIN, "Roughness": 0.8}


@shader_group("Material Surface", _SURFACE | {PAINTED: 0.0, "Tint": (1.0, 1.0, 1.0)})
def _surface(
    nodes: ShaderNodes,
    colour: Wire,
    mean: Wire,
    normal: Wire,
    roughness: Wire,
    painted: Wire,
    tint: Wire,
) -> dict[str, Wire]:
    """A matte surface with a sheen. Vertex paint gives it its colour, and keeps its pattern."""
    shown = painted.mix(mean * tint, nodes.painted()[0])
    colour *= dim_highlights(shown) / mean.math("MAXIMUM", 0.002)
    matte = nodes.diffuse(colour.math("MINIMUM", 0.9), normal)
    # Schlick's approximation. A rough surface shadows its own reflections.
    sheen = (0.04 + nodes.grazing(normal).math("POWER", 5) * (1 - roughness)) * (
        1 - roughness * roughness
    )
    return {"Shader": nodes.blend(sheen, matte, nodes.mirror(roughness, normal))}


@shader_group(
    "Material",
    {"Under": SHADER} | _COVER | _SURFACE | {PAINTED: 0.0, "Variation": 1.0, "Own Rock": 0.0},
)
def material_layer(nodes: ShaderNodes, under: Wire, *given: Wire) -> dict[str, Wire]:
    """Lays a material over whatever is under it."""
    cover, damp = _cover(nodes, *given[: len(_COVER)])
    (tint,) = _shading(nodes, *given[-2:])
    (surface,) = _surface(nodes, *given[len(_COVER) : -2], tint * damp)
    # Cycles works out the first shader first, and so frees its stack for the next material.
    return {"Shader": nodes.blend(1 - cover, surface, under)}
