"""The species of plants and rocks, in the order in which they are scattered."""

from dataclasses import dataclass
from enum import Enum


class Storey(Enum):
    """A layer of vegetation. It decides which species are thinned to meet `scatter.limit`."""

    CANOPY = 0
    UNDERGROWTH = 1
    HERBS = 2


@dataclass(frozen=True)
class Species:
    """How a species is scattered. All values are set by eye."""

    storey: Storey
    # The setting in `scatter` that gives its number per hectare.
    amount: str
    # The radius that it keeps clear of others, at scale 1.
    exclusion_radius_m: float
    # A cluster's standard deviation, and its number of members at the strongest clustering.
    cluster_sigma_m: float
    cluster_size: float
    # The standard deviation of the logarithm of its scale.
    unevenness: float = 0.18
    # How far above any water its foot must be.
    freeboard_m: float = 0.3


# Those that are scattered by a map of density.
SOWN = {
    "conifer": Species(Storey.CANOPY, "trees", 1.7, 20, 30),
    "broadleaf": Species(Storey.CANOPY, "trees", 2.0, 22, 26),
    "birch": Species(Storey.CANOPY, "trees", 1.2, 11, 16),
    "palm": Species(Storey.CANOPY, "trees", 1.3, 12, 14),
    "dead_tree": Species(Storey.CANOPY, "trees", 1.3, 16, 5),
    "rock": Species(Storey.UNDERGROWTH, "rocks", 1.1, 8, 12, unevenness=0.45),
    "cactus": Species(Storey.UNDERGROWTH, "cacti", 1.0, 14, 8, unevenness=0.22),
    "bush": Species(Storey.UNDERGROWTH, "bushes", 0.9, 8, 12, unevenness=0.25),
    "reeds": Species(Storey.HERBS, "reeds", 0.25, 3, 24, freeboard_m=0.03),
    "flowers": Species(Storey.HERBS, "flowers", 0.2, 3, 20, freeboard_m=0.15),
    "grass": Species(Storey.HERBS, "grass", 0.2, 3.5, 20, freeboard_m=0.04),
}
# Boulders lie where they have rolled to. They have no density, and this share of `scatter.limit`.
BOULDER, BOULDER_SHARE = "boulder", 0.03
SPECIES = SOWN | {BOULDER: Species(Storey.UNDERGROWTH, "", 0.6, 0, 1)}
# The slope that each variant of the boulder is made to lie on.
BOULDER_TILTS_DEGREES = 6, 19, 31
STONES = "rock", BOULDER
# The logarithm of an instance's scale is clipped at this many standard deviations.
MAX_SCALE_SIGMAS = 2.2


def label(species: str) -> str:
    return species.replace("_", " ").title()
