"""The stages' last results, so that a change reruns only the stages that it affects."""

from typing import Any


class Cache:
    """Holds one result in each slot, under the key of all that went into it."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[object, Any]] = {}

    def find(self, slot: str, key: object) -> Any:
        """Return the slot's result if its key is equal. Otherwise free it, and return None."""
        stored_key, result = self._entries.get(slot, (None, None))
        if stored_key == key:
            return result
        self.discard(slot)
        return None

    def keep(self, slot: str, key: object, result: object) -> None:
        self._entries[slot] = key, result

    def discard(self, slot: str) -> None:
        self._entries.pop(slot, None)

    def clear(self) -> None:
        """Free every result."""
        self._entries.clear()
