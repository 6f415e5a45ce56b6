"""What the name of a file, a band or a variable says about whether it holds the heights."""

import re
from collections.abc import Iterable

# Bare earth comes before a surface that has roofs and treetops.
_HEIGHTS = (
    {"dtm", "dgm", "mnt", "bare", "bareearth", "ground"},
    {"dem", "elev", "elevation", "height", "heights", "heightmap", "hgt", "z", "altitude", "topo"},
    {"dsm", "dom", "mns", "surface", "bathymetry", "depth"},
)
# The layers that ASTER, ALOS, Copernicus, GEBCO, OpenTopography and terrain programs add.
_OTHERS = {
    *("num", "msk", "stk", "qa", "wbm", "edm", "flm", "hem", "acm", "tid", "sid", "src", "err"),
    *("quality", "uncertainty", "error", "count", "mask", "source", "density", "intensity"),
    *("thumb", "thumbnail", "preview", "browse", "quicklook", "ql", "viz", "legend", "logo"),
    *("hillshade", "hs", "shade", "shaded", "slope", "aspect", "roughness", "ortho"),
    *("color", "colour", "albedo", "diffuse", "texture", "normal", "normals", "splat", "splatmap"),
    *("flow", "wear", "deposit", "deposits", "ao", "bnds", "bounds", "readme", "license"),
}


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))


def is_other_layer(name: str) -> bool:
    return bool(_words(name) & _OTHERS)


def rank(name: str) -> int:
    """Return a number that is lower the likelier a name stands for the ground's heights."""
    if is_other_layer(name):
        return len(_HEIGHTS) + 1
    words = _words(name)
    return next((n for n, each in enumerate(_HEIGHTS) if words & each), len(_HEIGHTS))


def likeliest(names: Iterable[str]) -> list[str]:
    ranks = {name: rank(name) for name in names}
    return [name for name, each in ranks.items() if each == min(ranks.values())]
