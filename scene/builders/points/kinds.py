"""How each species and kind of prop behaves when the world changes."""

import math
from typing import NamedTuple

from ....generators.level.objects import CROSSING_KINDS
from ....generators.schema.species import SPECIES
from ....generators.views.props import PROPS
from ...data.parts import role_of


class Kind(NamedTuple):
    # How far a point may shift from one world to the next of the same seed.
    reach_m: float
    # How far from the ground a generated point may be.
    slack_m: float
    # Whether a placed point follows the ground.
    stands: bool = True
    is_module: bool = False


PLANT = Kind(0, 0.05)
# A site that the land no longer suits turns up elsewhere. A wall or a bridge is a row of modules,
# whose number changes.
_SITE, _MODULE = Kind(math.inf, 1), Kind(30, math.inf, is_module=True)

# By role.
KINDS = dict.fromkeys(map(role_of, SPECIES), PLANT) | dict.fromkeys(map(role_of, PROPS), _SITE)
# A gate may stand on a bridge.
KINDS["gate"] = _SITE._replace(slack_m=math.inf)
KINDS |= {"wall": _MODULE} | dict.fromkeys(CROSSING_KINDS, _MODULE._replace(stands=False))
