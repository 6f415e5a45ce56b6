"""The number by which each stored file states the version of its format."""

from typing import Any

from ..generators.core.errors import OrogenError
from ..generators.core.settings import Spec

_FORMAT_NUMBER = Spec("integer", "Format", "The version of a file's layout", low=1, high=10**6)


def check_format(document: dict[str, Any], newest: int) -> int:
    """Return a document's `format`, and refuse one that is newer than this release reads."""
    found = _FORMAT_NUMBER.clean("format", document.get("format", newest))
    if found > newest:
        raise OrogenError(f"It has format {found}, and this Orogen reads up to {newest}. Upgrade.")
    return found
