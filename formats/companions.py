"""Where the files lie that state a heightmap's scale. Readers look there, and presets copy them."""

from pathlib import PurePath


def projection_files(heightmap: PurePath) -> list[PurePath]:
    return [heightmap.with_suffix(suffix) for suffix in (".prj", ".PRJ")]


def world_files(heightmap: PurePath) -> list[PurePath]:
    """Return the world.json of the folder whose heights these may be, or nothing."""
    if heightmap.name != "height.npy":
        return []
    folder = heightmap.parent
    return [(folder.parent if folder.name == "fields" else folder) / "world.json"]
