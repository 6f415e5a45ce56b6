"""The kinds of sites, paths and resources. Worlds store their numbers, so those never change."""

from enum import IntEnum
from typing import NamedTuple


class Named(IntEnum):
    """An enumeration whose members have a lower-case `key`, for use in files."""

    @property
    def key(self) -> str:
        return self.name.lower()


class Site(Named):
    """The values of the column `kind` of `SITES`. Each decides what other columns mean."""

    START = 0
    # `variant` and `owner` are the faction.
    FACTION = 1
    # `owner` is the people that founded it, or NONE.
    TOWN = 2
    # `owner` is its town's row in `SITES`.
    BUILDING = 3
    # `variant` is the `Difficulty` less 1.
    SPAWNER = 4
    # `variant` is 1 at the mouth of a cave, and `owner` then its passage.
    DUNGEON = 5
    # `variant` is the lock less 1. A gate's `owner` is its path.
    GATE = 6
    KEY = 7
    # `variant` is an index into `VARIANTS`, and `owner` the province.
    GRASS_NODE = 8
    BUSH_NODE = 9
    TREE_NODE = 10
    METAL_NODE = 11
    STONE_NODE = 12
    HERD = 13


class Way(Named):
    """The kinds of `PATHS`: between regions, within a town, and between history's towns."""

    PATH = 0
    STREET = 1
    ROAD = 2


class Difficulty(Named):
    NONE = 0
    EASY = 1
    MEDIUM = 2
    HARD = 3


class Resource(Named):
    GRASS = 0
    BUSH = 1
    TREE = 2
    METAL = 3
    STONE = 4
    ANIMAL = 5

    @property
    def site(self) -> Site:
        return Site(Site.GRASS_NODE + self)


class Variant(NamedTuple):
    """One variety of a resource, such as wheat among the grasses."""

    name: str
    colour: str
    # From 0 for the coldest climate that suits it to 1 for the hottest.
    warmth: float
    # Its value as food for a people, from 0 to 1.
    food: float


def _variants(text: str) -> tuple[Variant, ...]:
    """Parse comma-separated entries of name, hex colour, warmth and food."""
    rows = map(str.split, text.split(","))
    return tuple(Variant(name, f"#{rgb}", float(w), float(f)) for name, rgb, w, f in rows)


VARIANTS = {
    Resource.GRASS: _variants(
        "wheat d2b04c .5 1, rice 8fb24a .9 1, barley c9b878 .3 .8, maize b9b63c .7 .9,"
        " rye a39668 .1 .6, flax 7f9ccb .35 .2, oats bfc088 .2 .6, millet c79a45 .75 .6,"
        " sorghum a3573a .85 .6, cane 6aa554 1 .4, hemp 4f8a45 .55 .2, sedge 7d8a55 0 .1"
    ),
    Resource.BUSH: _variants(
        "grape 5b2f6b .6 .4, cotton f0ece0 .85 0, bilberry 35457f .1 .3, tea 86b04a .7 .1,"
        " currant b8252c .3 .3, coffee 8f2a20 .95 .1, hop b4c468 .4 .1, indigo 7a5cb5 .9 0,"
        " cloudberry e59a3a 0 .3, lavender 9a86c8 .55 0, pepper d6452a 1 .2, hazel 9a7440 .35 .5"
    ),
    Resource.TREE: _variants(
        "oak 4c6a2a .45 .1, pine 2f5233 .15 0, olive 87965f .7 .5, teak 5f8a30 .9 0,"
        " maple b8582a .3 .1, cedar 3a6450 .55 0, larch b0a040 0 0, apple 6f9a3a .4 .5,"
        " ebony 27452a 1 0, mulberry 57843f .65 .2, yew 23402c .25 0, date 7a8f3a .85 .5"
    ),
    Resource.METAL: _variants(
        "iron 8f4a30 .5 0, copper 3fa58a .5 0, tin b4b8b8 .5 0, gold e6b830 .5 0,"
        " silver dfe4ea .5 0, lead 565e6c .5 0, zinc 94a8b4 .5 0, mercury c02a2a .5 0,"
        " nickel a8b070 .5 0, cobalt 2f4fb0 .5 0, platinum d0ccc0 .5 0, bismuth c078b8 .5 0"
    ),
    Resource.STONE: _variants(
        "granite 9a8884 .5 0, marble e6e2da .5 0, sandstone c89860 .8 0, slate 4f5864 .2 0,"
        " limestone c8c0a4 .5 0, obsidian 24222a .5 0, basalt 464442 .4 0, flint 6a665c .3 0,"
        " jade 5c9a70 .6 0, salt f0e4e0 .9 0, chalk efefe6 .4 0, jasper a04434 .7 0"
    ),
    Resource.ANIMAL: _variants(
        "cattle 6a4228 .5 1, horse 8a5530 .4 .9, sheep dcd4c0 .35 .9, camel c09c64 .9 .7,"
        " reindeer 8a7c6a 0 .5, deer a06c3c .45 .2, goat b8ac98 .65 .8, boar 443830 .55 .6,"
        " bison 3e2c20 .25 .2, zebra d8d8d4 .85 .1, yak 2a2624 .1 .7, antelope c08848 1 .1"
    ),
}

# The colours of factions, peoples and locks, by number.
BANNERS = (
    *("#d23c32", "#2f6fd6", "#f0c020", "#8e44c8", "#f07820", "#20b8b0"),
    *("#e85aa8", "#f2f2ee", "#7cc832", "#26262c", "#8a5a30", "#8fc4f0"),
)
DIFFICULTY_COLOURS = {
    Difficulty.EASY: "#58c048",
    Difficulty.MEDIUM: "#f0a828",
    Difficulty.HARD: "#d83030",
}


def banner(number: int) -> str:
    """Return the hex colour of a faction, people or lock. The colours repeat."""
    return BANNERS[number % len(BANNERS)]
