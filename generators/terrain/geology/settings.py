"""The settings of erosion, and of the rock that resists it."""

from dataclasses import dataclass

from ...core.settings import Settings, degrees, metres, number, setting

# The strength at which the land reaches steady state between uplift and incision.
_MATURE = 0.5
_ERODED = {"only_if": (("erosion.strength", True),)}
_ICE = {"only_if": (("erosion.strength", True), ("erosion.glaciers", True))}
_FJORDS = {"only_if": (*_ICE["only_if"], ("shape.sea", True))}


@dataclass(frozen=True)
class ErosionSettings(Settings):
    section = "erosion"

    strength: float = number(
        0.6, 0, 1, "Strength", "The age of the land: 0 leaves it untouched, and 1 is ancient"
    )
    uplift: float = number(
        1,
        0,
        1,
        "Uplift",
        "At 1, mountains rise while rivers carve them. At 0, rivers cut into the shape as it is",
        **_ERODED,
    )
    downcut_m: float = metres(
        0,
        0,
        5000,
        "Downcutting",
        "How far below the lowest land rivers can cut, down to the sea",
        **_ERODED,
    )
    talus_degrees: float = degrees(
        48, 10, 80, "Talus Angle", "The slope at which hard rock slides. Soil slides sooner"
    )
    gullies: float = number(0.5, 0, 1, "Gullies", "How deeply small streams cut the slopes")
    sediment: float = number(
        0.5, 0, 1, "Sediment", "How much rivers lay down as valley floors, fans and deltas"
    )
    droplets: float = number(
        0.5, 0, 1, "Droplets", "How much soil raindrops wash from slopes into hollows"
    )
    quality: float = number(
        0.4,
        0,
        1,
        "Droplet Quality",
        "More drops find the hollows of a slope, evenly but slowly",
        only_if=(("erosion.droplets", True),),
    )
    hardness: float = number(
        0.5, 0, 1, "Hardness Patches", "How much the rock's hardness varies from place to place"
    )
    depth_hardness: float = number(
        0.3, 0, 1, "Hardness at Depth", "How much harder the rock is far below the first surface"
    )
    strata: float = number(
        0.35, 0, 1, "Strata", "The contrast of hard and soft layers, which makes cliffs and benches"
    )
    strata_m: float = metres(
        120, 1, 5000, "Strata Thickness", "The usual thickness of a hard and a soft layer together"
    )
    caprock_m: float = metres(
        0,
        -12_000,
        20_000,
        "Caprock Height",
        "The top of a thick hard layer, at the map's middle. 0 leaves it to chance",
    )
    dip_degrees: float = degrees(
        12, 0, 60, "Strata Tilt", "How steeply the rock's layers sink. 0 lays them level, for mesas"
    )
    dip_bearing_degrees: float = degrees(
        130, 0, 360, "Strata Tilt Toward", "The bearing in which the layers sink: 0 is north"
    )
    glaciers: float = number(
        0,
        0,
        1,
        "Glaciers",
        "How far past ice has reshaped the high land and its valleys",
        **_ERODED,
    )
    snow_line: float = number(
        0.4,
        0,
        1,
        "Ice Age Snow Line",
        "Where glaciers began, from the lowest land to the highest",
        **_ICE,
    )
    cirques: float = number(
        0.5, 0, 1, "Cirques", "Sharp crests and horns between bowls. At 0, ice rounds all", **_ICE
    )
    troughs: float = number(
        0.5, 0, 1, "Troughs", "How far the main valleys lie below their side valleys", **_ICE
    )
    moraines: float = number(
        0.5, 0, 1, "Moraines", "The height of the rubble ridges where glaciers halted", **_ICE
    )
    fjords_m: float = metres(
        0, 0, 1500, "Fjord Depth", "How far below the sea the largest glaciers cut", **_FJORDS
    )
    ice_mask: str = setting(
        "file", "", "Ice Age Mask", "An image over the map. Ice shapes only the white", **_ICE
    )
    protect_mask: str = setting(
        "file", "", "Protect Mask", "An image over the map. Land under white keeps its heights"
    )

    @property
    def freedom(self) -> float:
        """How far weather and water may reshape unprotected land, from 0 to 1."""
        return min(10 * self.strength, 1)

    @property
    def maturity(self) -> float:
        """The progress from the uneroded land to steady state, from 0 to 1."""
        return min(self.strength / _MATURE, 1)

    @property
    def old_age(self) -> float:
        """The decay of relief after steady state, from 0 to 1."""
        return max(self.strength - _MATURE, 0) / (1 - _MATURE)
