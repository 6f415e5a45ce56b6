"""The pipeline. A stage listed here gets its panel, flags, caching and contract test."""

from itertools import accumulate

from .biomes.landforms import LANDFORM
from .biomes.stage import BIOMES, OCCURRING, TINTS
from .caves.painting import CAVE_COLOUR, CAVE_LAYERING
from .caves.stage import CAVES
from .caves.zones import CAVE_BOXES
from .climate.stage import FIRST_CLIMATE, FIRST_RAIN, RAIN, WARMTH
from .coast.stage import COAST
from .colour.bands import BANDS, MOTTLES, SHORES
from .colour.stage import COLOUR
from .dunes.stage import DUNES
from .erosion.stage import EROSION
from .layers.stage import LATE_LAYERS, LAYERS
from .mesh.stage import MESH
from .paths.stage import PATH_STAGE
from .play.clearing import CLEARING
from .play.settings import WalkingSettings
from .play.walking import SCOUTING, WALKING
from .regions.stage import REGION_DETAIL, REGION_DIVISION, REGION_SHAPE
from .relief.stage import RELIEF
from .scatter.habitats import PLENTY
from .scatter.stage import SCATTER
from .settings import Settings
from .shape.stage import SHAPE
from .sites.buildings import BUILDINGS
from .sites.locks import LOCKS
from .sites.settings import SiteSettings
from .sites.stage import SITE_STAGE
from .sites.towns import TOWNS
from .stage import sharing
from .strategy.cells import CELL_STAGE
from .strategy.history import HISTORY
from .strategy.nodes import NODES
from .strategy.provinces import PROVINCE_STAGE
from .strategy.settings import FactionSettings, HistorySettings, ResourceSettings
from .strategy.starts import FACTION_STAGE
from .water.stage import WATER
from .water.subsidence import SUBSIDENCE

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
    RELIEF,
    WARMTH,
    SHORES,
    PLENTY,
    BIOMES,
    *_SHARED,
    TOWNS,
    CELL_STAGE,
    PROVINCE_STAGE,
    HISTORY,
    PATH_STAGE,
    BUILDINGS,
    SCOUTING,
    LOCKS,
    CAVE_BOXES,
    CAVES,
    CAVE_LAYERING,
    WALKING,
    SITE_STAGE,
    FACTION_STAGE,
    NODES,
    CLEARING,
    TINTS,
    MOTTLES,
    BANDS,
    COLOUR,
    CAVE_COLOUR,
    SCATTER,
)

# Roughly how long stages take, against 1 for any other, so that a progress bar moves evenly.
_EFFORT = {SHAPE: 8, EROSION: 90, COAST: 12, WATER: 40, RELIEF: 8, BIOMES: 12, SCATTER: 30}
_EFFORTS = [_EFFORT.get(stage, 1) for stage in STAGES]
SHARE_BEFORE = [each / sum(_EFFORTS) for each in accumulate(_EFFORTS, initial=0)]

# A stage that only prepares for a later one of its name does not decide the order of the panels.
_PREPARING = (LANDFORM, OCCURRING, SHORES, PLENTY, *_SHARED, TOWNS, PROVINCE_STAGE, BUILDINGS)
SECTIONS: dict[str, type[Settings]] = {
    stage.settings.section: stage.settings
    for stage in STAGES
    if stage.settings and stage.settings.specs() and stage not in _PREPARING
}
