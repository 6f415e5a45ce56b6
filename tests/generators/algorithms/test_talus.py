import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import hills

from orogen.generators.algorithms.talus import relax_talus


def test_talus_keeps_its_mass_and_comes_to_rest_at_its_angle():
    tower = np.zeros((41, 41), np.float32)
    tower[19:22, 19:22] = 60
    heap = relax_talus(tower, 1, np.full_like(tower, 0.7), 2000)
    assert heap.sum() == pytest.approx(tower.sum(), rel=1e-4)
    assert abs(np.diff(heap)).max() == pytest.approx(0.7, abs=0.02)


@given(st.integers(0, 2**31 - 1))
def test_talus_and_creep_conserve_mass_on_any_rock(seed):
    height, random = hills(seed), np.random.default_rng(seed)
    repose, creep = random.random((2, *height.shape), np.float32)
    slid = relax_talus(height, 10, repose, 20, creep)
    assert abs(slid - height).mean() > 1
    assert abs((slid - height).mean(dtype=float)) < 1e-4


def test_a_talus_heap_is_round():
    tower = np.zeros((61, 61), np.float32)
    tower[28:33, 28:33] = 100
    heap = relax_talus(tower, 1, np.full_like(tower, 0.7), 3000)
    assert heap[30 + 5, 30 + 12] == pytest.approx(heap[30, 30 + 13], abs=0.15)
