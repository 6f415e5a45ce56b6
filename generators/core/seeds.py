"""Independent random streams from one master seed."""

import hashlib


def derive_seed(seed: int, name: str) -> int:
    """Return a 31-bit seed for the random stream called `name`.

    The result depends on the two arguments alone, so adding a stream never changes another.
    """
    return int.from_bytes(hashlib.sha256(f"{seed}/{name}".encode()).digest()[:4]) >> 1
