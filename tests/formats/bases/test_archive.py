"""A stored base gives back every bit, in little room."""

import zlib

import numpy as np
import pytest
from bases import KINDS, base_of
from hypothesis import given
from hypothesis.extra import numpy as strategies

from orogen.formats.bases.archive import read_arrays, write_archive
from orogen.formats.bases.prediction import from_residuals, to_residuals
from orogen.formats.bases.stored import Land, StoredBase, with_archive
from orogen.generators.pipeline.cache import Cache
from orogen.generators.views.display import display_of


def contents(arrays):
    return {name: (each.dtype, each.shape, each.tobytes()) for name, each in arrays.items()}


@given(
    strategies.arrays(
        strategies.scalar_dtypes(), strategies.array_shapes(min_dims=0, min_side=0, max_side=20)
    )
)
def test_any_array_returns_bit_for_bit(values):
    arrays = {"own.values": values, "turned": values.T}
    assert contents(read_arrays(write_archive({}, arrays))) == contents(arrays)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_base_returns_bit_for_bit(kind):
    base = base_of(kind)
    archive = with_archive(display_of(base), Land(base)).archive
    opened = StoredBase("", base.recipe, archive).open(Cache()).base
    assert contents(opened.arrays) == contents(base.arrays)
    assert opened.grid == base.grid


@pytest.mark.parametrize("name", ["height", "water_level", "slope", "normal", "deposit"])
def test_values_that_are_not_finite_return(name):
    base = base_of("island")
    arrays = {**base.arrays, name: base.arrays[name].copy()}
    arrays[name].flat[500:504] = np.nan, np.inf, -np.inf, -0.0
    archive = write_archive({}, to_residuals(arrays, base.cell_m))
    assert contents(from_residuals(read_arrays(archive), base.cell_m)) == contents(arrays)


def test_the_predictions_are_those_that_stored_bases_rely_on():
    """If this fails, give `prediction.py` a copy of the former code, and keep the number."""
    steps = np.arange(40 * 50).reshape(40, 50) ** 3 % 1009
    arrays = {
        "height": (steps * np.arange(50) ** 2).astype(np.float32) / np.float32(9001),
        "water_kind": (steps % 3).astype(np.uint8),
        "base.woods": steps.astype(np.uint8),
        "surface.soil": np.dstack([steps, steps + 1, steps + 2]).astype(np.uint8),
        "water_level": (steps % 97).astype(np.float32),
        "normal": np.zeros((40, 50, 3), np.float32),
        "colour": np.zeros((40, 50, 3), np.uint8),
    }
    for name in ("slope", "curvature", "water_depth", "forest"):
        arrays[name] = np.zeros((40, 50), np.float32)
    found = to_residuals(arrays, 4.7)
    assert zlib.crc32(b"".join(found[name].tobytes() for name in sorted(found))) == 1467209729
