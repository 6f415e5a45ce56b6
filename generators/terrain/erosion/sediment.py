"""Applies changes of height, and tracks the depth of loose sediment on the bedrock.

deposit' = max(deposit + z' - z, 0)    in metres
"""

from dataclasses import dataclass

import numpy as np

from ...core.stage import Arrays
from ...core.strips import in_strips


@dataclass
class SurfaceState:
    """The surface's height and the depth of sediment under it, both in metres, [y, x]."""

    height: np.ndarray
    deposit: np.ndarray

    def set_height(self, height: np.ndarray) -> None:
        """Replace the heights. A rise adds sediment, and a fall removes sediment before bedrock."""
        deposit = height - self.height
        deposit += self.deposit
        self.height, self.deposit = height, np.maximum(deposit, 0, out=deposit)


def blend(before: np.ndarray, target: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Interpolate linearly: exactly `before` where `weight` is 0, and `target` where it is 1."""
    return before * (1 - weight) + np.asarray(target, np.float32) * weight


def _masked_change(
    height: np.ndarray, deposit: np.ndarray, erosion_mask: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    land = SurfaceState(height, deposit)
    land.set_height(blend(height, target, erosion_mask))
    return land.height, land.deposit


def apply_height_change(arrays: Arrays, target: np.ndarray) -> dict[str, np.ndarray]:
    """Return new `height` and `deposit`, moved toward the heights `target` by the erosion mask.

    `arrays` must hold `height`, `deposit` and `work.erosion_mask`.
    """
    land = (arrays[name] for name in ("height", "deposit", "work.erosion_mask"))
    height, deposit = in_strips(_masked_change, target.shape, *land, target)
    return {"height": height, "deposit": deposit}
