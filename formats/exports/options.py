"""The export settings that a target's writer reads. Each target lists those that apply to it."""

from dataclasses import dataclass

from ...generators.core.settings import Settings, choice, metres, setting


@dataclass(frozen=True)
class ExportOptions(Settings):
    """Every export setting but the choice of target, which `ExportSettings` adds."""

    section = "export"

    name: str = setting("text", "", "Name", "The level's name in Unity. Empty takes the folder's")
    chunk_m: float = metres(
        0,
        0,
        1_000_000,
        "Chunk Size",
        "The side of a tile or chunk, rounded to a power of two of cells. 0 suits it to the map",
    )
    error_m: float = metres(
        0,
        0,
        1000,
        "Height Error",
        "Use fewer triangles on smooth land, which stray at most this far. 0 keeps the grid",
    )
    colours: str = choice(
        ("auto", "vertex", "texture"),
        "Colours",
        "Colour the vertices, or bake textures. Auto bakes where there is a height error",
    )
    whole: bool = setting(
        "switch",
        True,
        "Also as One File",
        "Add the whole world as one model with a node for each plant, which is too heavy for Unity",
    )
    hole_mask: str = setting(
        "file", "", "Hole Mask", "An image over the map. The ground has holes under black"
    )
