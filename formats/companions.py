"""Where the files lie that state a heightmap's scale. Readers look there, and presets copy them."""

from pathlib import Path, PurePath


def projection_files(heightmap: PurePath) -> list[PurePath]:
    return [heightmap.with_suffix(suffix) for suffix in (".prj", ".PRJ")]


def world_files(heightmap: PurePath) -> list[PurePath]:
    """Return the world.json of the folder whose heights these may be, or nothing."""
    if heightmap.name != "height.npy":
        return []
    folder = heightmap.parent
    return [(folder.parent if folder.name == "fields" else folder) / "world.json"]


def files_of(source: Path) -> dict[str, Path]:
    """Return all that a copy of a file, or of a folder of tiles, needs, by its path in the copy.

    The copy is then read under the name `source.name`.
    """
    if source.is_dir():
        found = sorted(path for path in source.rglob("*") if path.is_file())
        return {path.relative_to(source.parent).as_posix(): path for path in found}
    beside = map(Path, (source, *projection_files(source), *world_files(source)))
    return {path.name: path for path in beside if path.is_file()}
