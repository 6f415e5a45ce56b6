"""Lossless compression of an array: differences between neighbours, byte planes, and Deflate.

Values are taken as unsigned integers, whose arithmetic wraps, so every bit returns, even of a NaN.
docs/formats.md gives the steps.
"""

import zlib
from typing import Any

import numpy as np

# How many times differences may be taken along the axes of channels, rows and columns.
_ORDERS = ((0, 0, 0), (0, 1, 0), (0, 1, 1), (0, 2, 2), (1, 1, 0), (1, 1, 1))
# The best of those is chosen on about this many values, from rows a third and two thirds up.
_TRIAL_VALUES = 12_000
# A plane of noise is stored as it is, since deflating it is slow and gains nothing.
_NOISE_SHARE = 0.97


def _layout(dtype: np.dtype, shape: tuple[int, ...]) -> tuple[np.dtype, tuple[int, int, int]]:
    """Return the type of an array's integers, and its rows, columns and channels of those."""
    size = dtype.itemsize if dtype.itemsize in (1, 2, 4, 8) else 1
    # A table's columns are channels, since they have little to do with each other.
    is_map = len(shape) > 1 and shape[1] > 16
    rows, columns = (*shape, 1)[0], shape[1] if is_map else 1
    channels = int(np.prod(shape[1 + is_map :])) * dtype.itemsize // size
    return np.dtype(f"<u{size}"), (rows, columns, channels)


def _differences(channels: np.ndarray, orders: tuple[int, ...]) -> np.ndarray:
    """Return the differences of integers that are indexed [channel, row, column]."""
    found = channels
    for axis, order in enumerate(orders):
        for _ in range(order):
            former, found = found.swapaxes(0, axis), np.empty(found.shape, found.dtype)
            steps = found.swapaxes(0, axis)
            steps[:1] = former[:1]
            np.subtract(former[1:], former[:-1], out=steps[1:])
    if any(orders):
        # Zigzag coding: 0, -1, 1, -2 become 0, 1, 2, 3, so the high bytes of small steps are 0.
        signed = found.view(f"<i{found.itemsize}")
        signs = signed >> 8 * found.itemsize - 1
        signed += signed
        signed ^= signs
    return found


def _planes(integers: np.ndarray) -> np.ndarray:
    """Return a row for each byte of the integers, from the lowest."""
    return np.ascontiguousarray(integers).reshape(-1, 1).view(np.uint8).T


def _deflate(plane: np.ndarray, level: int = 1) -> bytes:
    # Differences hold few repeats but runs, and looking for no others is quicker.
    packer = zlib.compressobj(level, strategy=zlib.Z_RLE)
    return packer.compress(np.ascontiguousarray(plane).data) + packer.flush()


def _trial(channels: np.ndarray) -> tuple[tuple[int, ...], np.ndarray]:
    """Return the orders that suit some rows best, and the share to which each plane shrinks."""
    count, rows, columns = channels.shape
    length = 2 + max(_TRIAL_VALUES // (2 * count * columns), 2)
    strips = [channels[:, first : first + length] for first in (rows // 3, 2 * rows // 3)]
    shares = {}
    for orders in _ORDERS:
        if (count > 1 or not orders[0]) and (columns > 1 or not orders[2]):
            # The first two rows lack their neighbours.
            planes = _planes(np.hstack([_differences(each, orders)[:, 2:] for each in strips]))
            shares[orders] = np.array([len(_deflate(each)) / max(len(each), 1) for each in planes])
    best = min(shares, key=lambda orders: shares[orders].sum())
    return best, shares[best]


def encode(values: np.ndarray) -> tuple[dict[str, Any], list[bytes]]:
    """Return what `decode` needs: a description that JSON can hold, and the byte planes."""
    unsigned, (rows, columns, count) = _layout(values.dtype, values.shape)
    integers = np.ascontiguousarray(values).reshape(-1).view(unsigned)
    about = {"dtype": values.dtype.str, "shape": values.shape, "shift": 0, "orders": _ORDERS[0]}
    if not (used := int(np.bitwise_or.reduce(integers))):
        return about, [b""] * unsigned.itemsize
    # Drop the low bits that rounding has cleared in every value.
    shift = (used & -used).bit_length() - 1
    channels = np.right_shift(
        integers.reshape(rows, columns, count).transpose(2, 0, 1), unsigned.type(shift), order="C"
    )
    best, shares = _trial(channels)
    planes = zip(_planes(_differences(channels, best)), shares, strict=True)
    packed = [_deflate(plane, int(share < _NOISE_SHARE)) for plane, share in planes]
    return about | {"shift": shift, "orders": best}, packed


def decode(about: dict[str, Any], planes: list[bytes]) -> np.ndarray:
    dtype, shape = np.dtype(about["dtype"]), tuple(about["shape"])
    unsigned, (rows, columns, count) = _layout(dtype, shape)
    found = np.zeros((count, rows, columns), unsigned)
    for target, plane in zip(_planes(found), planes, strict=True):
        if plane:
            target[:] = np.frombuffer(zlib.decompress(plane), np.uint8)
    if any(about["orders"]):
        found = (found >> 1) ^ -(found & 1)
    for axis, order in enumerate(about["orders"]):
        for _ in range(order):
            np.cumsum(found, axis, unsigned, out=found)
    found = np.left_shift(found.transpose(1, 2, 0), unsigned.type(about["shift"]), order="C")
    return found.reshape(-1).view(dtype).reshape(shape)
