"""The pipeline. A stage listed here gets its panel, flags, caching and contract test."""

from itertools import accumulate

from ..caves.stage import CAVES
from ..caves.zones import CAVE_BOXES
from ..core.settings import Settings
from ..core.stage import sharing
from ..ecology.biomes.landforms import LANDFORM
from ..ecology.biomes.stage import BIOMES, OCCURRING, TINTS
from ..ecology.colour.bands import COLOUR_NOISE, GROUND_CLASSES, SHORES
from ..ecology.colour.caves import CAVE_COLOUR, CAVE_LAYERING
from ..ecology.colour.stage import COLOUR
from ..ecology.scatter.habitats import DENSITY_MASK
from ..ecology.scatter.stage import SCATTER
from ..gameplay.common.settings import WalkingSettings
from ..gameplay.common.walking import INITIAL_REACHABILITY, WALKING
from ..gameplay.paths.stage import PATH_STAGE
from ..gameplay.regions.stage import REGION_DETAIL, REGION_DIVISION, REGION_SHAPE
from ..gameplay.sites.buildings import BUILDINGS
from ..gameplay.sites.footprints import SITE_FOOTPRINTS
from ..gameplay.sites.locks import LOCKS
from ..gameplay.sites.settings import SiteSettings
from ..gameplay.sites.stage import SITE_STAGE
from ..gameplay.sites.towns import TOWNS
from ..gameplay.strategy.cells import CELL_STAGE
from ..gameplay.strategy.history import HISTORY
from ..gameplay.strategy.nodes import NODES
from ..gameplay.strategy.provinces import PROVINCE_STAGE
from ..gameplay.strategy.settings import FactionSettings, HistorySettings, ResourceSettings
from ..gameplay.strategy.starts import FACTION_STAGE
from ..terrain.climate.stage import FIRST_CLIMATE, FIRST_RAIN, RAIN, TEMPERATURE
from ..terrain.coast.stage import COAST
from ..terrain.derivatives import TERRAIN_DERIVATIVES
from ..terrain.dunes import DUNES
from ..terrain.erosion.stage import EROSION
from ..terrain.layers.stage import LATE_LAYERS, LAYERS
from ..terrain.low_poly import MESH
from ..terrain.shape.stage import SHAPE
from ..terrain.water.stage import WATER
from ..terrain.water.subsidence import SUBSIDENCE

_SHARED = (
    sharing(SiteSettings, "size"),
    sharing(SiteSettings, "buildings"),
    sharing(WalkingSettings, "ships"),
    sharing(ResourceSettings, "provinces"),
    sharing(FactionSettings, "count"),
    sharing(HistorySettings, "peoples"),
    sharing(HistorySettings, "years"),
)
STAGES = (
    SHAPE,
    FIRST_CLIMATE,
    LANDFORM,
    OCCURRING,
    REGION_SHAPE,
    LAYERS,
    FIRST_RAIN,
    EROSION,
    COAST,
    DUNES,
    REGION_DETAIL,
    SUBSIDENCE,
    LATE_LAYERS,
    RAIN,
    MESH,
    WATER,
    REGION_DIVISION,
    TERRAIN_DERIVATIVES,
    TEMPERATURE,
    SHORES,
    DENSITY_MASK,
    BIOMES,
    *_SHARED,
    TOWNS,
    CELL_STAGE,
    PROVINCE_STAGE,
    HISTORY,
    PATH_STAGE,
    BUILDINGS,
    INITIAL_REACHABILITY,
    LOCKS,
    CAVE_BOXES,
    CAVES,
    CAVE_LAYERING,
    WALKING,
    SITE_STAGE,
    FACTION_STAGE,
    NODES,
    SITE_FOOTPRINTS,
    TINTS,
    COLOUR_NOISE,
    GROUND_CLASSES,
    COLOUR,
    CAVE_COLOUR,
    SCATTER,
)

# Roughly how long stages take, against 1 for any other, so that a progress bar moves evenly.
_EFFORT = {
    SHAPE: 8,
    EROSION: 90,
    COAST: 12,
    WATER: 40,
    TERRAIN_DERIVATIVES: 8,
    BIOMES: 12,
    SCATTER: 30,
}
_EFFORTS = [_EFFORT.get(stage, 1) for stage in STAGES]
SHARE_BEFORE = [each / sum(_EFFORTS) for each in accumulate(_EFFORTS, initial=0)]

# A stage that only prepares for a later one of its name does not decide the order of the panels.
_PREPARING = (LANDFORM, OCCURRING, SHORES, DENSITY_MASK, *_SHARED, TOWNS, PROVINCE_STAGE, BUILDINGS)
SECTIONS: dict[str, type[Settings]] = {
    stage.settings.section: stage.settings
    for stage in STAGES
    if stage.settings and stage.settings.specs() and stage not in _PREPARING
}
