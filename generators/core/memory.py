"""Refuses work that cannot fit, before anything is allocated."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from .errors import OrogenError
from .strips import is_large

# Peak bytes per sample, to make a world and then use it so. From benchmarks/memory.py, rounded up.
BYTES_PER_SAMPLE = {
    "arrays": 275,
    "level": 400,
    "scene": 530,
    "render": 1000,
    "fbx": 500,
    "glb": 500,
}
# In place of "arrays" for a large world, of which the runner keeps no stage's results.
LARGE_WORLD_BYTES = 170
# What the stages of a playable world add to each.
PLAYABLE_BYTES = 150
_PLAYABLE_KEYS = (
    *("regions.count", "resources.provinces", "factions.count", "history.peoples"),
    "walking.always",
)
# Flow routing indexes cells with 32 bits.
_MOST_SAMPLES = 2**31 - 2**17
# A container's limit, which the machine's own figures do not show.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def is_playable(value_of: Callable[[str], Any]) -> bool:
    return any(map(value_of, _PLAYABLE_KEYS))


def sample_bytes(use: str, shape: tuple[int, int], value_of: Callable[[str], Any]) -> int:
    """Return the peak per sample for a use in `BYTES_PER_SAMPLE`, given a recipe's settings."""
    # A low-poly mesh does not grow with the resolution.
    use = use if value_of("mesh.style") == "smooth" else "arrays"
    each = LARGE_WORLD_BYTES if use == "arrays" and is_large(shape) else BYTES_PER_SAMPLE[use]
    return each + PLAYABLE_BYTES * is_playable(value_of)


def available_bytes() -> int:
    available = psutil.virtual_memory().available
    for name in _LIMIT_FILES:
        try:
            available = min(available, int(Path(name).read_text()))
        except (OSError, ValueError):
            continue
    return available


def require_memory(samples: int, bytes_per_sample: int, what: str) -> None:
    available = min(available_bytes(), _MOST_SAMPLES * bytes_per_sample)
    if (needed := samples * bytes_per_sample) > available:
        side = int((available / bytes_per_sample) ** 0.5)
        raise OrogenError(
            f"{what} needs about {needed / 2**30:,.1f} GB of memory, and {available / 2**30:,.1f}"
            f" GB is available. That is enough for about {side} samples a side."
        )
