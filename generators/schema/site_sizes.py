"""The room that each kind of site takes at scale 1, which its model keeps within."""

from .play_kinds import Site

RADII_M = {
    Site.START: 3.0,
    Site.FACTION: 14.0,
    # The well on its square.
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
# The first is a town's one hall.
BUILDING_VARIANTS = 6
# The width of a gate's opening, and both sides of a module of a bridge or a ford.
SPAN_M = 4.0
# Half the thickness of a wall, whose module is as long.
WALL_M = 0.5
