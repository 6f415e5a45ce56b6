"""Refuses work that cannot fit, before anything is allocated."""

from pathlib import Path

import psutil

from .errors import OrogenError

# Flow routing indexes cells with 32 bits.
_MOST_SAMPLES = 2**31 - 2**17
# Where cgroups v2 and v1 keep a container's memory limit, which psutil does not report.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    """Return the memory that the system has available, capped by any container's limit."""
    available = psutil.virtual_memory().available
    for name in _LIMIT_FILES:
        try:
            available = min(available, int(Path(name).read_text()))
        except (OSError, ValueError):
            continue
    return available


def require_memory(samples: int, bytes_per_sample: int, what: str) -> None:
    """Raise an `OrogenError` if the samples do not fit. Its message starts with `what`."""
    available = min(available_bytes(), _MOST_SAMPLES * bytes_per_sample)
    if (needed := samples * bytes_per_sample) > available:
        side = int((available / bytes_per_sample) ** 0.5)
        raise OrogenError(
            f"{what} needs about {needed / 2**30:,.1f} GB of memory, and {available / 2**30:,.1f}"
            f" GB is available. That is enough for about {side} samples a side."
        )
