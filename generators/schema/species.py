"""Orogen's species of plants and rocks, in the order in which they are scattered.

One record says all that is known of a species. All values are set by eye.
"""

from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum
from typing import Literal, NamedTuple


class Storey(Enum):
    """A layer of vegetation. It decides which species are thinned to meet `scatter.limit`."""

    CANOPY = 0
    UNDERGROWTH = 1
    HERBS = 2


class Drawing(NamedTuple):
    """How a scene and a game draw a species."""

    # The finest model is used within this distance of a scene's camera.
    detail_m: float
    # Nearby plants are added within this distance, but not within the clearance.
    reach_m: float
    clearance_m: float
    # How strongly the soil's colour tints it, from 0 to 1.
    tint: float
    # In a game, the draw distance of each level of detail.
    distances_m: tuple[float, float, float]


_TALL = Drawing(130, 2600, 14, 0, (45, 180, 2000))
_LOW = Drawing(45, 600, 7, 0.25, (20, 80, 500))
_SMALL = Drawing(18, 130, 0, 0.9, (10, 35, 120))


@dataclass(frozen=True)
class Species:
    storey: Storey
    # The setting in `scatter` that gives its number per hectare.
    amount: str
    # The radius that it keeps clear of others, at scale 1.
    exclusion_radius_m: float
    # A cluster's standard deviation, and its number of members at the strongest clustering.
    cluster_sigma_m: float
    cluster_size: float
    _: KW_ONLY
    # The property of `Habitat`, in ecology/scatter/habitats.py, that says which ground suits it.
    habitat: str
    # Its builder in assets/plants, as `module.function`, and the low-poly one if that is another.
    model: str
    low_poly_model: str = ""
    # The colour of the plants' `Look` that it mainly has.
    colour: Literal["needles", "leaves", "grass", "rock"] = "leaves"
    drawing: Drawing
    has_collider: bool = True
    # The standard deviation of the logarithm of its scale.
    unevenness: float = 0.18
    # How far above any water its foot must be.
    freeboard_m: float = 0.3

    @property
    def is_stone(self) -> bool:
        return self.colour == "rock"


_TREE, _UNDER, _HERB = Storey
# Those that are scattered by a map of density. The biomes' table gives each biome's share of them.
SOWN = {
    "conifer": Species(
        _TREE, "trees", 1.7, 20, 30, habitat="trees", drawing=_TALL, colour="needles",
        model="conifers.conifer", low_poly_model="low_poly.conifer",
    ),
    "broadleaf": Species(
        _TREE, "trees", 2.0, 22, 26, habitat="trees", drawing=_TALL,
        model="broadleaves.broadleaf", low_poly_model="low_poly.broadleaf",
    ),
    "birch": Species(
        _TREE, "trees", 1.2, 11, 16, habitat="pioneer_woods", drawing=_TALL,
        model="broadleaves.birch", low_poly_model="low_poly.birch",
    ),
    "palm": Species(
        _TREE, "trees", 1.3, 12, 14, habitat="trees", drawing=_TALL,
        model="palms.palm", low_poly_model="palms.low_poly_palm",
    ),
    "dead_tree": Species(
        _TREE, "trees", 1.3, 16, 5, habitat="trees", drawing=_TALL, model="dead_trees.dead_tree",
    ),
    "rock": Species(
        _UNDER, "rocks", 1.1, 8, 12, habitat="stony_ground", drawing=_LOW, colour="rock",
        model="rocks.rock", unevenness=0.45,
    ),
    "cactus": Species(
        _UNDER, "cacti", 1.0, 14, 8, habitat="dry_land", drawing=_LOW,
        model="cacti.cactus", unevenness=0.22,
    ),
    "bush": Species(
        _UNDER, "bushes", 0.9, 8, 12, habitat="scrub", drawing=_LOW, has_collider=False,
        model="broadleaves.bush", low_poly_model="low_poly.bush", unevenness=0.25,
    ),
    "reeds": Species(
        _HERB, "reeds", 0.25, 3, 24, habitat="reed_beds", colour="grass", has_collider=False,
        drawing=Drawing(30, 260, 12, 0.2, _SMALL.distances_m),
        model="herbs.reeds", freeboard_m=0.03,
    ),
    "flowers": Species(
        _HERB, "flowers", 0.2, 3, 20, habitat="meadows", drawing=_SMALL, colour="grass",
        has_collider=False, model="herbs.flowers", freeboard_m=0.15,
    ),
    "grass": Species(
        _HERB, "grass", 0.2, 3.5, 20, habitat="turf", drawing=_SMALL, colour="grass",
        has_collider=False, model="herbs.grass", freeboard_m=0.04,
    ),
}  # fmt: skip
# Boulders lie where they have rolled to. They have no density, and this share of `scatter.limit`.
BOULDER, BOULDER_SHARE = "boulder", 0.03
# Those that every world has.
SPECIES = SOWN | {
    BOULDER: Species(
        _UNDER, "", 0.6, 0, 1, habitat="", colour="rock", model="rocks.boulder",
        drawing=_LOW._replace(distances_m=_TALL.distances_m),
    ),
}  # fmt: skip
# With those that grow only where the recipe's list `species` asks for them.
CATALOGUE = SPECIES | {
    "pine": replace(SOWN["conifer"], model="conifers.pine", low_poly_model="low_poly.pine"),
}
# The slope that each variant of the boulder is made to lie on.
BOULDER_TILTS_DEGREES = 6, 19, 31
# The logarithm of an instance's scale is clipped at this many standard deviations.
MAX_SCALE_SIGMAS = 2.2


def label(species: str) -> str:
    return species.replace("_", " ").title()
