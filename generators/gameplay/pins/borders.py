from ..sites.pinned_borders import PINNED_BORDERS

__all__ = ["PINNED_BORDERS"]
