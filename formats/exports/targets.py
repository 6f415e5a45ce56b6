"""The list of export targets, in the order of the menu. The first is the default."""

from .maps_target import MAPS_TARGET
from .mesh_targets import FBX_TARGET, GLB_TARGET
from .unity_target import UNITY_TARGET

TARGETS = {
    target.key: target
    for target in (
        UNITY_TARGET,
        GLB_TARGET,
        FBX_TARGET,
        MAPS_TARGET,
    )
}
