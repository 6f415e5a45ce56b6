"""An imported digital elevation model (DEM), before it is resampled to the world's grid."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Origin(IntEnum):
    """Whether heights were measured on real ground, where water shows as a level surface."""

    # Synthetic: greyscale images, and the files that Orogen writes.
    MADE = 0
    # Heights without georeferencing, which may or may not be measured.
    UNKNOWN = 1
    # Georeferenced measurements.
    SURVEY = 2


@dataclass(frozen=True, eq=False)
class Elevation:
    """Float32 metres indexed [y, x], with row 0 in the south and NaN where nothing is known."""

    height: np.ndarray
    cell_x_m: float
    cell_y_m: float
    origin: Origin = Origin.MADE
    # True if it is known to hold no sea, even where it lies below sea level.
    landlocked: bool = False
    # A message for the user on how the file's values were interpreted.
    note: str = ""

    @property
    def width_m(self) -> float:
        return (self.height.shape[1] - 1) * self.cell_x_m

    @property
    def length_m(self) -> float:
        return (self.height.shape[0] - 1) * self.cell_y_m

    @property
    def resolution(self) -> int:
        """Return the samples along the longer side at which square cells lose no detail."""
        return round(max(self.width_m, self.length_m) / min(self.cell_x_m, self.cell_y_m)) + 1

    def summary(self) -> str:
        """Return a message for the user on the size and the range of heights that were read."""
        rows, columns = self.height.shape
        cell = " by ".join(dict.fromkeys(f"{side:.4g}" for side in (self.cell_x_m, self.cell_y_m)))
        low, high = np.nanmin(self.height), np.nanmax(self.height)
        return (
            f"Read {columns} by {rows} samples in cells of {cell} m:"
            f" {self.width_m / 1000:.4g} by {self.length_m / 1000:.4g} km, from {low:,.1f} to"
            f" {high:,.1f} m high. {self.note}"
        ).strip()
