"""The pipeline. Each import adds one stage, and the stages run in the order of these lines.

A stage listed here gets its panel, flags, place in recipes, caching, reference and contract test.
"""

# ruff: noqa: F401, I001
from ..core.stage import Stage

# The land before erosion. The runner decides from these stages whether the world has a sea.
from ..terrain.heightmap.open_water import OPEN_WATER
from ..terrain.shape.stage import NOISE_SHAPE
from ..terrain.heightmap.stage import HEIGHTMAP_SHAPE
from ..terrain.heightmap.stage import GORGE_BREACHING
from ..terrain.climate.stage import FIRST_CLIMATE
from ..ecology.biomes.landforms import BIOME_LANDFORMS
from ..gameplay.regions.stage import REGION_SHAPE
from ..terrain.layers.stage import EARLY_LAYERS
from ..terrain.water.inflow import TRUNK_VALLEY

# Erosion, and what reshapes the eroded land.
from ..terrain.climate.stage import EROSION_RAIN
from ..terrain.erosion.stage import EROSION

# Landforms reshape the land on the grid on which it was solved. The world is then read off that.
from ..terrain.canyons.stage import CANYONS
from ..terrain.volcanoes.stage import VOLCANOES
from ..terrain.erosion.stage import ERODED_LAND
from ..terrain.coast.stage import COAST
from ..terrain.dunes import DUNES
from ..gameplay.regions.stage import REGION_DETAIL
from ..terrain.water.subsidence import SUBSIDENCE

# A stage that changes `height` belongs above this line.
from ..terrain.layers.stage import LATE_LAYERS

# Water. Low-poly facets are cut first, so that water, colours and plants follow them.
from ..terrain.climate.stage import RAIN
from ..terrain.snow.glaciers import GLACIERS
from ..terrain.low_poly import FACETS
from ..terrain.water.stage import WATER
from ..terrain.water.falls.stage import FALLS
from ..terrain.snow.glaciers import ICE_SHORES
from ..gameplay.regions.stage import REGION_DIVISION

# From here on, only paths change `height`.
from ..terrain.derivatives import TERRAIN_DERIVATIVES
from ..terrain.climate.stage import TEMPERATURE
from ..ecology.biomes.stage import BIOMES
from ..ecology.biomes.stage import BIOME_BLEND
from ..ecology.biomes.stage import WOODS
from ..terrain.precision import TEMPERATURE_ROUNDING
from ..ecology.scatter.habitats import DENSITY_MASK
from ..ecology.scatter.boulders import BOULDER_MASK
from ..terrain.snow.mask import SNOW_MASK
from ..ecology.cover import COVER

# A playable world. Paths follow the water, since a river would take their cuttings for its bed.
from ..gameplay.sites.pins import PIN_STAGE
from ..gameplay.sites.towns import TOWNS
from ..gameplay.sites.pinned_borders import PINNED_BORDERS
from ..gameplay.strategy.cells import CELL_STAGE
from ..gameplay.strategy.provinces import PROVINCE_STAGE
from ..gameplay.strategy.history import HISTORY
from ..gameplay.paths.stage import PATH_STAGE
from ..gameplay.sites.buildings import BUILDINGS
from ..gameplay.common.walking import INITIAL_REACHABILITY
from ..gameplay.sites.locks import LOCKS

# Caves follow all that is built, so as to spare it.
from ..caves.zones import CAVE_BOXES
from ..caves.stage import CAVES
from ..ecology.colour.caves import CAVE_LAYERING

# The sites that need to know where one can walk.
from ..gameplay.common.walking import WALKING
from ..gameplay.sites.stage import SITE_STAGE
from ..gameplay.strategy.starts import FACTION_STAGE
from ..gameplay.strategy.nodes import RESOURCE_NODES
from ..gameplay.sites.validation import SITE_VALIDATION
from ..ecology.cover import FINAL_COVER
from ..gameplay.sites.footprints import SITE_FOOTPRINTS
from ..terrain.precision import ROUNDING

# The surface. Plants read the ground's classes and not its colours, so a new colour moves none.
from ..ecology.biomes.stage import BIOME_TINTS
from ..ecology.colour.bands import COLOUR_NOISE
from ..ecology.colour.bands import SNOW_TRANSPORT
from ..ecology.colour.bands import GROUND_CLASSES
from ..ecology.colour.stage import COLOUR
from ..ecology.colour.caves import CAVE_COLOUR
from ..ecology.colour.caves import CAVE_CLASSES
from ..ecology.scatter.stage import SCATTER
from ..ecology.scatter.boulders import BOULDERS

STAGES = tuple(each for each in list(globals().values()) if isinstance(each, Stage))
