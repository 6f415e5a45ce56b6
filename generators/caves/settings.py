"""Settings for the voxel zones, the processes that carve them, and the rock's hardness."""

from dataclasses import dataclass

from ..core.settings import Settings, integer, metres, number, setting

_UNLESS_WHOLE = {"only_if": (("caves.whole", False),)}


@dataclass(frozen=True)
class CaveSettings(Settings):
    section = "caves"

    whole: bool = setting("switch", False, "Whole World", "Carve all of a small map, as one zone")
    zones: int = integer(
        0,
        0,
        32,
        "Zones",
        "How many of the best cliffs get caves and arches. Add a Caves layer to choose a place",
        **_UNLESS_WHOLE,
    )
    size_m: float = metres(
        320,
        40,
        5000,
        "Zone Size",
        "The side of the square that is carved around each cliff that Zones finds",
        **_UNLESS_WHOLE,
    )
    mask: str = setting(
        "file", "", "Mask", "An image over the map. Zones lie and rock is carved only under white"
    )
    voxel_m: float = metres(
        1.25,
        0.25,
        50,
        "Voxel Size",
        "The finest detail of carved rock. Smaller is slower. It grows at resolutions under 1025",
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
    stacks: float = number(
        0.5,
        0,
        1,
        "Stacks",
        "How many blocks stay standing in the sea where the cliff has retreated",
        only_if=(("shape.sea", True),),
    )
    arches: int = integer(
        1, 0, 32, "Arches", "How many rock arches each zone gets, if it has the cliffs for them"
    )
    streams: int = integer(
        1,
        0,
        32,
        "Sinking Streams",
        "How many streams run underground in each zone, each in a cave to walk through",
    )
    passage_m: float = metres(7, 3, 40, "Cave Width", "The usual width of a stream's cave")
    slots: int = integer(
        1,
        0,
        32,
        "Slot Canyons",
        "How many deep, narrow canyons each zone gets, along its largest watercourses",
    )
    slot_m: float = metres(5, 2, 40, "Slot Width", "The usual width of a slot canyon")
    hardness: float = number(
        0.6, 0, 1, "Hardness Patches", "How much the rock's hardness varies from place to place"
    )
    strata: float = number(
        0.6, 0, 1, "Beds", "How clearly thin layers of hard and soft rock show in carved walls"
    )
    strata_m: float = metres(
        7,
        1,
        200,
        "Bed Thickness",
        "The usual thickness of a hard and a soft thin bed together. It is rounded to match the"
        " land's own ledges",
    )
    blocks: float = number(
        0.85,
        0,
        1,
        "Blockiness",
        "At 1, walls break along joints into plane faces. At 0 they are rounded",
    )
    joint_m: float = metres(
        7,
        2,
        50,
        "Joint Spacing",
        "The usual width of a block. Stacks and steps in a cliff are larger",
    )
    depth_hardness: float = number(
        0.4, 0, 1, "Hardness at Depth", "How much harder the rock is far below the surface"
    )
