"""The pipeline. A stage listed here gets its panel, flags, caching and contract test."""

from .biomes.landforms import LANDFORM
from .biomes.stage import BIOMES
from .climate.stage import FIRST_CLIMATE, FIRST_RAIN, RAIN, WARMTH
from .coast.stage import COAST
from .colour.bands import SHORES
from .colour.stage import COLOUR
from .dunes.stage import DUNES
from .erosion.stage import EROSION
from .layers.stage import LATE_LAYERS, LAYERS
from .mesh.stage import MESH
from .relief.stage import RELIEF
from .scatter.habitats import PLENTY
from .scatter.stage import SCATTER
from .settings import Settings
from .shape.stage import SHAPE
from .water.stage import WATER
from .water.subsidence import SUBSIDENCE

STAGES = (
    SHAPE,
    FIRST_CLIMATE,
    LANDFORM,
    LAYERS,
    FIRST_RAIN,
    EROSION,
    COAST,
    DUNES,
    SUBSIDENCE,
    LATE_LAYERS,
    RAIN,
    MESH,
    WATER,
    RELIEF,
    WARMTH,
    SHORES,
    PLENTY,
    BIOMES,
    COLOUR,
    SCATTER,
)

# A stage that only prepares for a later one of its name does not decide the order of the panels.
SECTIONS: dict[str, type[Settings]] = {
    stage.settings.section: stage.settings
    for stage in STAGES
    if stage.settings and stage.settings.specs() and stage not in (LANDFORM, SHORES, PLENTY)
}
