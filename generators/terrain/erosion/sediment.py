"""Changes heights, and keeps count of the loose sediment that lies on the rock."""

from dataclasses import dataclass

import numpy as np

from ...core.stage import Arrays
from ...core.strips import in_strips


@dataclass
class SurfaceState:
    height: np.ndarray
    deposit: np.ndarray

    def set_height(self, height: np.ndarray) -> None:
        """Take new heights. What is added is loose, and what is loose goes first."""
        deposit = height - self.height
        deposit += self.deposit
        self.height, self.deposit = height, np.maximum(deposit, 0, out=deposit)


def blend(before: np.ndarray, wanted: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Return exactly `before` where `free` is 0, and exactly `wanted` where it is 1."""
    return before * (1 - free) + np.asarray(wanted, np.float32) * free


def _moved(
    height: np.ndarray, deposit: np.ndarray, free: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    land = SurfaceState(height, deposit)
    land.set_height(blend(height, wanted, free))
    return land.height, land.deposit


def apply_height_change(arrays: Arrays, wanted: np.ndarray) -> dict[str, np.ndarray]:
    """Return `height` and `deposit`, moved toward `wanted` as far as the land is free to change."""
    land = (arrays[name] for name in ("height", "deposit", "work.erosion_mask"))
    height, deposit = in_strips(_moved, wanted.shape, *land, wanted)
    return {"height": height, "deposit": deposit}
