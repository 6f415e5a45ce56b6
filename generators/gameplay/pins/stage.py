from ..sites.pins import PIN_STAGE

__all__ = ["PIN_STAGE"]
