"""What the name of a file, a band or a variable says about whether it holds the heights."""

import re
from collections.abc import Iterable

# Bare earth comes before a surface that has roofs and treetops.
_HEIGHTS = (
    {"dtm", "dgm", "mnt", "bare", "bareearth", "ground"},
    {"dem", "elev", "elevation", "height", "heights", "heightmap", "hgt", "z", "altitude", "topo"},
    {"dsm", "dom", "mns", "surface", "bathymetry", "depth"},
)
# The layers that surveys, such as ASTER, Copernicus and GEBCO, and terrain programs add.
_OTHERS = {
    *("num", "msk", "stk", "qa", "wbm", "edm", "flm", "hem", "acm", "tid", "sid", "src", "err"),
    *("amp", "am", "com", "cov", "lsm", "wam", "matchtag", "bitmask", "chm", "min", "max", "stdev"),
    *("quality", "uncertainty", "error", "count", "mask", "source", "density", "intensity"),
    *("thumb", "thumbnail", "preview", "browse", "quicklook", "ql", "viz", "legend", "overview"),
    *("hillshade", "hs", "shade", "shaded", "slope", "aspect", "roughness", "ortho"),
    *("color", "colour", "albedo", "diffuse", "texture", "normal", "normals", "splat", "splatmap"),
    *("flow", "wear", "deposit", "deposits", "ao", "bnds", "bounds", "readme", "license"),
}


def rank(name: str) -> int:
    """Rank a name: 0 bare earth, 1 heights, 2 a surface model, 3 unknown, 4 another layer."""
    words = re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())
    # The last word that is known decides: North_Slope_DEM has heights, and dem_slope has none.
    for word in reversed(words):
        for place, known in enumerate((*_HEIGHTS, set(), _OTHERS)):
            if word in known:
                return place
    return len(_HEIGHTS)


def names_heights(name: str) -> bool:
    """Tell whether a name says that its file holds heights."""
    return rank(name) < len(_HEIGHTS)


def is_other_layer(name: str) -> bool:
    """Tell whether a name says that its file holds something else, such as a mask."""
    return rank(name) > len(_HEIGHTS)


def likeliest(names: Iterable[str]) -> list[str]:
    """Return the names that share the best rank."""
    ranks = {name: rank(name) for name in names}
    best = min(ranks.values(), default=0)
    return [name for name, each in ranks.items() if each == best]
