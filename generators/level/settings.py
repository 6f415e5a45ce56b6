"""How a world is exported. None of it is part of a recipe."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core.errors import OrogenError, unknown
from ..core.settings import Settings, choice, metres, setting

TARGETS = ("unity", "glb", "fbx", "maps")
_MESHES = (("export.target", ("glb", "fbx")),)
_LEVELS = (("export.target", ("unity", "glb", "fbx")),)


@dataclass(frozen=True)
class ExportSettings(Settings):
    section = "export"

    target: str = choice(
        TARGETS,
        "Target",
        "What to write: Unity Terrain, meshes as GLB or FBX, or image maps for any engine",
    )
    name: str = setting(
        "text", "", "Name", "The level's name in Unity. Empty takes the folder's", only_if=_LEVELS
    )
    chunk_m: float = metres(
        0,
        0,
        1_000_000,
        "Chunk Size",
        "The side of a tile or chunk, rounded to a power of two of cells. 0 suits it to the map",
        only_if=_LEVELS,
    )
    error_m: float = metres(
        0,
        0,
        1000,
        "Height Error",
        "Use fewer triangles on smooth land, which stray at most this far. 0 keeps the grid",
        only_if=_MESHES,
    )
    colours: str = choice(
        ("auto", "vertex", "texture"),
        "Colours",
        "Colour the vertices, or bake textures. Auto bakes where there is a height error",
        only_if=_MESHES,
    )
    whole: bool = setting(
        "switch",
        True,
        "Also as One File",
        "Add the whole world as one model with a node for each plant, which is too heavy for Unity",
        only_if=_MESHES,
    )
    hole_mask: str = setting(
        "file", "", "Hole Mask", "An image over the map. The ground has holes under black"
    )

    @property
    def use(self) -> int:
        """Return the peak bytes per sample that this export needs."""
        return 500 if self.whole and self.target in ("glb", "fbx") else 400


def is_export_key(key: object) -> bool:
    return str(key).strip().lower().startswith(f"{ExportSettings.section}.")


def export_settings(target: object, changes: Mapping[str, Any]) -> ExportSettings:
    """Return the settings for a target. `changes` maps keys such as `export.chunk_m`."""
    settings = ExportSettings(target=ExportSettings.specs()["target"].clean("target", target))
    names = {settings.key(name): name for name in settings.specs() if name != "target"}
    for key, value in changes.items():
        if key == settings.key("target"):
            raise OrogenError("The target is an argument of its own, such as --target fbx.")
        if (name := names.get(str(key).strip().lower())) is None:
            raise unknown("export setting", key, names)
        settings = settings.with_value(name, value)
    return settings
