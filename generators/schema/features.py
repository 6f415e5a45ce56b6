"""An entry in one of the lists of features.json, such as a river or a site."""

from typing import Any

import numpy as np

Feature = dict[str, Any]


def to_json_floats(values: Any) -> Any:
    """Return a number or an array as plain floats and lists for JSON, to three decimals."""
    return np.asarray(values, float).round(3).tolist()
