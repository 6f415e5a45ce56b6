"""Questions about connected components, as `scipy.ndimage.label` numbers them."""

import numpy as np


def touches_edge(labels: np.ndarray, count: int) -> np.ndarray:
    """Return a flag for each label from 0 to `count`. That of the background, 0, is false."""
    found = np.zeros(count + 1, bool)
    found[np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]]] = True
    found[0] = False
    return found
