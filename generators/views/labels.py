"""What the numbers in a playable world's fields stand for."""

from ..core.srgb import distinct_colour
from ..gameplay.strategy.provinces import province_field
from ..pipeline.world import World
from ..schema.biomes import Biome
from ..schema.play_kinds import DIFFICULTY_COLOURS, VARIANTS, Resource, banner
from ..schema.play_tables import FACTIONS, PEOPLES, PROVINCES, REGIONS

_NOBODY = ("None", "#50545c")


def labels_of(world: World) -> dict[str, list[tuple[str, str]]]:
    """Return, for each map of labels, the name and colour of every value from 0 up."""
    regions, provinces = REGIONS.read(world.arrays), PROVINCES.read(world.arrays)
    variants = [
        (
            VARIANTS[Resource(int(row.resource))][int(row.variant)].name.title(),
            distinct_colour(number),
        )
        for number, row in enumerate(provinces)
    ]
    found = {province_field(each, layer): variants for each in Resource for layer in (0, 1)}
    found["region"] = [
        (f"{number} {Biome(int(row.biome)).label}", distinct_colour(number))
        for number, row in enumerate(regions, start=1)
    ]
    found["difficulty"] = [(e.name.title(), colour) for e, colour in DIFFICULTY_COLOURS.items()]
    found |= {name: [(name.title(), "#58c048")] for name in ("walkable", "reachable")}
    for name, noun, table in (("home", "Faction", FACTIONS), ("people", "People", PEOPLES)):
        count = len(table.read(world.arrays))
        found[name] = [(f"{noun} {n}", banner(n)) for n in range(count)]
    return {name: [_NOBODY, *each] for name, each in found.items() if name in world.arrays}
