"""Which files of earlier exports a new one replaces. Several targets can share a folder."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ..files import Staging
from ..ledger import LEDGER as LEDGER
from ..ledger import replace_own
from ..swap import SET_ASIDE as SET_ASIDE
from ..worlds.world_folder import is_world_file
from .package import declare_dependencies
from .target import FileSet
from .targets import TARGETS

# An export may also share its folder with a world folder, which it never replaces.
_FILE_SETS = {
    FileSet("world.json", owns=is_world_file),
    *(each for target in TARGETS.values() for each in target.file_sets),
}


def _owners(name: str) -> set[FileSet]:
    """Return the file sets that a file of this name belongs to."""
    owners = {each for each in _FILE_SETS if name == each.manifest or each.owns(name)}
    return owners or {each for each in _FILE_SETS if each.owns_unclaimed(name)}


def _outdated(former: Collection[str], written: Collection[str]) -> list[str]:
    """Return the former files that belong to a set being replaced, and to no set that stays."""
    replaced = {
        each
        for each in _FILE_SETS
        if each.manifest in written or any(map(each.is_outdated_by, written))
    }
    staying = {each for each in _FILE_SETS if each.manifest in former} - replaced
    return [
        name for name in former if (owners := _owners(name)) & replaced and not owners & staying
    ]


def deliver(staging: Staging, inputs: Iterable[Path] = ()) -> str:
    """Move a staged export into place, never deleting the files in `inputs`.

    Return a note on any of the user's files that had to be set aside, and on any that was added to
    a Unity project.
    """
    notes = replace_own(staging, _outdated, inputs=inputs), declare_dependencies(staging.folder)
    return " ".join(filter(None, notes))
