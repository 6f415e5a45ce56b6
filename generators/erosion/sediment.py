"""Changes heights, and keeps count of the loose sediment that lies on the rock."""

from dataclasses import dataclass

import numpy as np

from ..stage import Arrays


@dataclass
class Land:
    height: np.ndarray
    deposit: np.ndarray

    def become(self, height: np.ndarray) -> None:
        """Take new heights. What is added is loose, and what is loose goes first."""
        self.height, self.deposit = height, np.maximum(self.deposit + (height - self.height), 0)


def blend(before: np.ndarray, wanted: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Return exactly `before` where `free` is 0, and exactly `wanted` where it is 1."""
    return before * (1 - free) + np.asarray(wanted, np.float32) * free


def reshaped(arrays: Arrays, wanted: np.ndarray) -> dict[str, np.ndarray]:
    """Return `height` and `deposit`, moved toward `wanted` as far as the land is free to change."""
    land = Land(arrays["height"], arrays["deposit"])
    land.become(blend(land.height, wanted, arrays["work.freedom"]))
    return {"height": land.height, "deposit": land.deposit}
