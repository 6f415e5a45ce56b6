"""How each species and kind of prop behaves when the world changes."""

import math
from typing import NamedTuple

from ....generators.level.objects import CROSSING_KINDS
from ....generators.views.props import PROPS
from ...data.parts import role_of
from ...data.species_roles import species_of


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
_PROPS = dict.fromkeys(map(role_of, PROPS), _SITE)
# A gate may stand on a bridge.
_PROPS["gate"] = _SITE._replace(slack_m=math.inf)
_PROPS |= {"wall": _MODULE} | dict.fromkeys(CROSSING_KINDS, _MODULE._replace(stands=False))


def has_points(role: str) -> bool:
    """Tell whether a role is that of a species or of a kind of prop."""
    return role in _PROPS or bool(species_of(role))


def kind_of(role: str) -> Kind:
    return _PROPS.get(role, PLANT)
