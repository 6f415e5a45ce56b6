"""Heights from outside the pipeline."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Elevation:
    """Float32 metres indexed [y, x], with row 0 in the south and NaN where nothing is known."""

    height: np.ndarray
    cell_x_m: float
    cell_y_m: float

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
