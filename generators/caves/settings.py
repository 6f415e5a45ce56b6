"""Where the land is carved in voxels, by what, and how hard its rock is."""

from dataclasses import dataclass

from ..settings import Settings, integer, metres, number, setting

_CHOSEN = {"only_if": (("caves.whole", False),)}


@dataclass(frozen=True)
class CaveSettings(Settings):
    section = "caves"

    whole: bool = setting("switch", False, "Whole World", "Carve all of a small map, as one zone")
    zones: int = integer(
        0,
        0,
        32,
        "Zones",
        "How many zones are found on cliffs. Add a Caves layer to place one yourself",
        **_CHOSEN,
    )
    size_m: float = metres(
        320, 40, 5000, "Zone Size", "The side of a zone that is found", **_CHOSEN
    )
    voxel_m: float = metres(
        1.25, 0.25, 50, "Voxel Size", "The finest detail. It grows at resolutions under 1025"
    )
    rain: float = number(0.3, 0, 1, "Rain", "How deeply raindrops cut runnels, clefts and hollows")
    ledges: float = number(0.5, 0, 1, "Overhangs", "How far soft beds weather back under hard ones")
    waves: float = number(
        0.6,
        0,
        1,
        "Waves",
        "How far the sea cuts notches, caves and stacks from steep shores",
        only_if=(("shape.sea", True),),
    )
    arches: int = integer(1, 0, 32, "Arches", "In each zone, where it has cliffs for them")
    streams: int = integer(
        1, 0, 32, "Sinking Streams", "In each zone. Each leaves a cave to walk through"
    )
    passage_m: float = metres(7, 3, 40, "Cave Width", "The usual width of a stream's cave")
    slots: int = integer(1, 0, 32, "Slot Canyons", "In each zone, along its largest watercourses")
    slot_m: float = metres(5, 2, 40, "Slot Width", "The usual width of a slot canyon")
    hardness: float = number(
        0.6, 0, 1, "Hardness Patches", "How much the rock's hardness varies from place to place"
    )
    strata: float = number(0.6, 0, 1, "Beds", "The contrast of thin hard and soft beds")
    strata_m: float = metres(
        7, 1, 200, "Bed Thickness", "The usual thickness of a hard and a soft bed together"
    )
    depth_hardness: float = number(
        0.4, 0, 1, "Hardness at Depth", "How much harder the rock is far below the surface"
    )
