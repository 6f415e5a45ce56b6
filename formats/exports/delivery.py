"""Which files of earlier exports a new one replaces. Several targets can share a folder."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ..files import Staging
from ..ledger import LEDGER as LEDGER
from ..ledger import replace_own
from ..swap import SET_ASIDE as SET_ASIDE
from ..world_folder import is_world_file

_MODELS = ("glb", "fbx")


def _owners(name: str) -> set[str]:
    """Return the outputs that have a file of this name. `OUTPUT.json` describes each."""
    if name == "features.json":
        return {"world", "maps"}
    if is_world_file(name):
        return {"world"}
    if "/" in name or name == "level.json":
        return {"level"}
    if name.endswith(".csv"):
        return {"maps", *_MODELS}
    return {each for each in _MODELS if name in (f"world.{each}", f"{each}.json")} or {"maps"}


def _outputs(names: Collection[str]) -> set[str]:
    return {each for each in ("world", "level", "maps", *_MODELS) if f"{each}.json" in names}


def _outdated(former: Collection[str], written: Collection[str]) -> list[str]:
    # A mesh level that comes without the one file replaces its target's last one all the same.
    meshes = {Path(name).suffix[1:] for name in written if name.startswith("chunks/")}
    renewed = _outputs(written) | meshes.intersection(_MODELS)
    staying = _outputs(former) - renewed
    return [name for name in former if _owners(name) & renewed and not _owners(name) & staying]


def deliver(staging: Staging, inputs: Iterable[Path] = ()) -> str:
    """Move an export into place, and spare its `inputs`. Return a note on files in the way."""
    return replace_own(staging, _outdated, inputs=inputs)
