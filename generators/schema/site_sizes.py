"""The footprint of each kind of site at scale 1. Its model must fit within that."""

from .play_kinds import Site

RADII_M = {
    Site.START: 3.0,
    Site.FACTION: 14.0,
    # Only the well on its square. A town's own radius depends on its number of buildings.
    Site.TOWN: 2.0,
    Site.BUILDING: 6.0,
    Site.SPAWNER: 5.0,
    Site.DUNGEON: 7.0,
    Site.GATE: 11.0,
    Site.KEY: 2.0,
    Site.GRASS_NODE: 5.0,
    Site.BUSH_NODE: 4.0,
    Site.TREE_NODE: 6.0,
    Site.METAL_NODE: 4.0,
    Site.STONE_NODE: 4.0,
    Site.HERD: 9.0,
}
# The number of models of buildings. Variant 0 is the hall, of which a town has one.
BUILDING_VARIANTS = 6
# The width of a gate's opening, and the side of one square module of a bridge or a ford.
SPAN_M = 4.0
# Half the thickness of a wall. Its modules are `SPAN_M` long.
WALL_M = 0.5
