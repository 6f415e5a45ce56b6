"""Independent random streams from one master seed."""

import hashlib


def derive(seed: int, name: str) -> int:
    """Return the seed for one named use. It fits in 31 bits."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{name}".encode()).digest()[:4]) >> 1
