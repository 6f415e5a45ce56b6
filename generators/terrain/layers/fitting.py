"""Scales a new layer's defaults, which suit the default island, to the map that it is added to."""

from typing import Any

import numpy as np

from .layer import Layer
from .things import Thing
from .zone import Caves

_USUAL_SIDE_M, _USUAL_RELIEF_M = 5000, 600


def defaults_for_map(
    kind: type[Layer], side_m: float, low_m: float, high_m: float, sea_m: float
) -> dict[str, Any]:
    """Return a new layer's data for a map `side_m` wide, with heights from `low_m` to `high_m`."""
    if issubclass(kind, Thing):
        # A village or a road keeps its real size on any map that has room for it.
        sizes = {"radius_m", "width_m"} & kind.specs().keys()
        return {"kind": kind.kind, **{e: min(getattr(kind, e), side_m / 8) for e in sizes}}
    relief_m = high_m - low_m or side_m / 10
    scales = {True: side_m / _USUAL_SIDE_M, False: relief_m / _USUAL_RELIEF_M}
    specs = kind.specs()
    data = {
        name: float(f"{getattr(kind, name) * scales[spec.across]:.2g}")
        for name, spec in specs.items()
        if spec.unit == "m"
    }
    # These settings are absolute heights rather than distances, so scaling does not suit them.
    data |= {"mask_low_m": round(low_m + relief_m / 3), "mask_high_m": kind.mask_high_m}
    levels: dict[str, dict[str, float]] = {
        "smooth": {"low_m": specs["mask_low_m"].low, "high_m": specs["mask_low_m"].high},
        "clamp": {"low_m": specs["mask_low_m"].low, "high_m": round(low_m + 0.6 * relief_m)},
        "curve": {"low_m": round(max(low_m, 0) if high_m > 0 else low_m), "high_m": round(high_m)},
        "mesh": {"low_m": round(low_m), "high_m": round(low_m + relief_m)},
    }
    # Caves keep their real size on any map.
    levels["caves"] = {"radius_m": min(Caves.radius_m, 0.4 * side_m), "height_m": Caves.height_m}
    data |= levels.get(kind.kind, {})
    # These kinds only raise the land and would fill the sea, so mask them to dry land.
    ashore = kind.kind in ("ridged", "billow", "lumps") and low_m < sea_m < high_m
    if ashore:
        rise_m = (high_m - sea_m) / 4
        data |= {"mask_low_m": round(sea_m + rise_m, 1), "mask_fade_m": round(rise_m, 1)}
    if "spring_km2" in specs:
        data["spring_km2"] = float(f"{scales[True] ** 2:.2g}")
    within = {
        name: float(np.clip(v, specs[name].low, specs[name].high)) for name, v in data.items()
    }
    return {"kind": kind.kind, "mask": "height" if ashore else "none", **within}
