"""The record that describes an export target. `targets.py` lists the records."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...generators.level.chunks import ChunkSizes
from ...generators.level.level import Level
from .items import MeshFormat
from .options import ExportOptions
from .output import Output

# Peak memory to generate a world and write a level or maps. From benchmarks/memory.py, rounded up.
LEVEL_BYTES_PER_SAMPLE = 400


def _never(name: str) -> bool:
    return False


@dataclass(frozen=True)
class FileSet:
    """Files that are replaced together, such as a level. Several sets can share a folder.

    Each predicate takes the path of a file that Orogen wrote, relative to the folder.
    """

    # The JSON file that describes the set. A folder holds the set if it holds this file.
    manifest: str
    # The set's other files. One that several sets own stays while any of them stays.
    owns: Callable[[str], bool] = _never
    # Like `owns`, but asked only about files that no set owns.
    owns_unclaimed: Callable[[str], bool] = _never
    # Writing such a file replaces the set, even if the new export has no such set.
    is_outdated_by: Callable[[str], bool] = _never


@dataclass(frozen=True)
class Target:
    """All that the settings, panel, command line and delivery know of an export target."""

    # The value of --target. A .blend stores a hash of it, so it must never change.
    key: str
    # Its entry and tooltip in the Export panel's menu.
    label: str
    description: str
    # Its part of the help of `export.target`. Targets with the same summary are named once.
    summary: str
    write: Callable[["WriteRequest"], None]
    mesh_format: MeshFormat
    # None if it does not cut the map into chunks.
    chunk_sizes: ChunkSizes | None
    # Peak memory to generate an ordinary world and export it with the given options.
    bytes_per_sample: Callable[[ExportOptions], int]
    # About how much it writes of smooth land, rounded down. It decides a refusal.
    disk_bytes_per_sample: Callable[[ExportOptions], int]
    # The fields of `ExportOptions` that apply to it.
    options: tuple[str, ...]
    # What it writes, and so replaces of an earlier export.
    file_sets: tuple[FileSet, ...]


@dataclass(frozen=True)
class WriteRequest:
    """The argument of a target's writer."""

    target: Target
    level: Level
    # Makes the level for a single mesh. A large one has a lower zoom, and any other is `level`.
    overview: Callable[[], Level]
    options: ExportOptions
    # An empty staging folder, which takes all of the files.
    output: Output
    # Where the files are moved afterwards. A writer may read it, and must not write there.
    destination: Path
