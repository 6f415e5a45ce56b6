"""The pipeline. A stage listed here gets its panel, flags, caching and contract test."""

from .biomes.stage import BIOMES
from .climate.stage import CLIMATE, FIRST_RAIN
from .coast.stage import COAST
from .colour.stage import COLOUR
from .dunes.stage import DUNES
from .erosion.stage import EROSION
from .layers.stage import LATE_LAYERS, LAYERS
from .mesh.stage import MESH
from .relief.stage import RELIEF
from .scatter.stage import SCATTER
from .settings import Settings
from .shape.stage import SHAPE
from .water.stage import WATER
from .water.subsidence import SUBSIDENCE

STAGES = (
    SHAPE,
    LAYERS,
    FIRST_RAIN,
    EROSION,
    COAST,
    DUNES,
    SUBSIDENCE,
    LATE_LAYERS,
    MESH,
    WATER,
    RELIEF,
    CLIMATE,
    BIOMES,
    COLOUR,
    SCATTER,
)

SECTIONS: dict[str, type[Settings]] = {
    stage.settings.section: stage.settings
    for stage in STAGES
    if stage.settings and stage.settings.specs()
}
