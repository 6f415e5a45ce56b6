"""Replaces Orogen's earlier output in a folder without destroying the user's files.

A ledger in the folder holds the checksum of each file that Orogen wrote there. A file that differs
from its entry, or has none, is the user's, and is moved aside if it is in the way.
"""

import json
import shutil
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .files import HIDDEN, Staging
from .swap import SET_ASIDE, lies_in, numbered_path, retry_if_locked

FORMAT = 1
LEDGER = f"{HIDDEN}files.json"
# Stands in for the checksum of a file that is probably Orogen's. It is moved aside, not deleted.
UNPROVEN = "?"
_CHECKSUM_THREADS = 4

# Takes the names written before and those written now, and returns the old ones to delete.
Outdated = Callable[[Collection[str], Collection[str]], Iterable[str]]


def checksum(path: Path) -> str:
    """Return a file's size and CRC-32, as `size:crc`."""
    crc = 0
    with retry_if_locked(lambda: path.open("rb"), path) as stream:
        while block := stream.read(2**20):
            crc = zlib.crc32(block, crc)
        return f"{stream.tell()}:{crc:08x}"


def text_checksum(data: bytes) -> str:
    """Return the `checksum` that a file with this content would have."""
    return f"{len(data)}:{zlib.crc32(data):08x}"


def read_ledger(folder: Path) -> dict[str, str]:
    """Return nothing for a ledger that cannot be read, so that every file counts as the user's."""
    try:
        return dict(json.loads((folder / LEDGER).read_bytes())["files"].items())
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _is_plain(name: str) -> bool:
    """Tell whether a name is a relative path without `.` or `..`, as Orogen's own are."""
    return not {"", ".", ".."} & set(name.split("/")) and not Path(name).anchor


def _set_aside(staging: Staging, name: str) -> None:
    """Stage a copy of a user's file in the `SET_ASIDE` folder."""
    place = numbered_path(staging.folder / SET_ASIDE / name).relative_to(staging.folder)
    (staging.path / place).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(staging.folder / name, staging.path / place)


def replace_own(
    staging: Staging,
    outdated: Outdated,
    *,
    unlisted: Callable[[Path, Collection[str]], Mapping[str, str]] = lambda folder, listed: {},
    inputs: Iterable[Path] = (),
) -> str:
    """Commit the staged files. Return a note if files of the user's were moved aside, else "".

    `unlisted` gives the checksums of Orogen's files that the ledger lacks. `inputs` are files that
    the user gave as input. They count as the user's, even if Orogen once wrote them.
    """
    folder, theirs = staging.folder, {path.resolve() for path in inputs}
    names = staging.names()
    with ThreadPoolExecutor(_CHECKSUM_THREADS) as pool:
        sums = pool.map(checksum, (staging.path / name for name in names))
        written = dict(zip(names, sums, strict=True))
    in_the_way = []
    with staging.committing() as leaving:
        listed = read_ledger(folder)
        former = {
            name: each
            for name, each in {**unlisted(folder, listed), **listed}.items()
            if _is_plain(name) and lies_in(folder, folder / name)
            if (folder / name).resolve() not in theirs
        }
        stale = set(outdated(former, written)) - written.keys()
        for name in sorted(written.keys() | stale):
            if not (path := folder / name).is_file():
                continue
            found = checksum(path)
            if name in stale and former[name] == UNPROVEN:
                leaving.add(name)
                in_the_way.append(name)
            elif name in stale:
                leaving |= {name} if found == former[name] else set()
            elif found == written[name] or (name in former and name.endswith(".meta")):
                # Keep the existing file. Unity reimports any file that is touched, and rewrites
                # .meta files itself.
                (staging.path / name).unlink()
            elif found != former.get(name):
                in_the_way.append(name)
        for name in in_the_way:
            _set_aside(staging, name)
        files = {name: each for name, each in former.items() if name not in stale} | written
        text = json.dumps({"format": FORMAT, "files": dict(sorted(files.items()))}, indent=2)
        (staging.path / LEDGER).write_text(text + "\n", encoding="utf-8")
    if not in_the_way:
        return ""
    others = f" and {len(in_the_way) - 1} more" if len(in_the_way) > 1 else ""
    return f"Moved {in_the_way[0]}{others} to {SET_ASIDE}, as not written by Orogen."
