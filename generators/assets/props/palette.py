"""The colours of the props' materials, in linear RGB."""

import numpy as np

from ...schema.play_kinds import BANNERS
from ..plants.look import rgb

STONE, CUT_STONE, OLD_STONE = rgb("#7d776b"), rgb("#999180"), rgb("#66655c")
TIMBER, PLANK, GREY_WOOD = rgb("#43342a"), rgb("#6e573f"), rgb("#746a5b")
PAVING, LAMP = rgb("#766e60"), rgb("#ffe2a8")
SAWN_WOOD = rgb("#b0946a")
LIMEWASH, OCHRE = rgb("#c4bba4"), rgb("#b9a37c")
THATCH, TILE, SLATE, SHINGLE = rgb("#7f6f50"), rgb("#7a5441"), rgb("#525456"), rgb("#64574a")
CANVAS, HIDE, BONE = rgb("#b3a88e"), rgb("#806649"), rgb("#c9c0a8")
IRON, DARK, GLASS = rgb("#34322f"), rgb("#0b0a09"), rgb("#1f2629")
SOIL, MOSS, LEAF = rgb("#55452f"), rgb("#4c5533"), rgb("#48602c")


def cloth_colour(colour: str) -> np.ndarray:
    """Return a bright hex colour from the map, muted to look like cloth or paint, in linear RGB."""
    return 0.5 * rgb(colour) + 0.045 * CANVAS


def banner_colour(variant: int) -> np.ndarray:
    return cloth_colour(BANNERS[variant])
