import json
import math
import os
import sys

import fingerprints
import numpy as np
import pytest
from support import run

import orogen
from orogen.generators.core import portable

# The range of each argument.
RANGES = {
    "exp": [(-80, 80)],
    "exp2": [(-120, 120)],
    "log": [(0, 1e4)],
    "log2": [(0, 3)],
    "cbrt": [(-1e3, 1e3)],
    "tanh": [(-6, 6)],
    "sin": [(-30, 30)],
    "cos": [(-30, 30)],
    "tan": [(-1.5, 1.5)],
    "arctan": [(-9, 9)],
    "arctan2": [(-5, 5), (-5, 5)],
    "hypot": [(-1e4, 1e4), (-1e4, 1e4)],
    "power": [(0.1, 10), (-2, 2)],
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", RANGES)
def test_a_function_is_within_a_few_last_bits_of_numpys(name, dtype):
    random = np.random.default_rng(0)
    operands = [random.uniform(*each, 5000).astype(dtype) for each in RANGES[name]]
    found = getattr(portable, name)(*operands)
    expected = getattr(np, name)(*(each.astype(float) for each in operands))
    assert found.dtype == dtype
    bit = np.finfo(dtype).eps
    np.testing.assert_allclose(found, expected, rtol=8 * bit, atol=bit * (name in ("sin", "cos")))


def test_limits_and_whole_powers_are_exact():
    assert portable.exp(np.array([-np.inf, 0, np.inf])).tolist() == [0, 1, np.inf]
    assert portable.log2(np.array([0, 0.25, 1, 1024])).tolist() == [-np.inf, -2, 0, 10]
    assert portable.power(np.array([0.0, 0, -2, 4]), np.array([0, 1.5, 3, 0.5])).tolist() == [
        1,
        0,
        -8,
        2,
    ]
    assert math.isnan(portable.log(-1))


def test_scalars_give_a_python_float_which_every_numpy_promotes_alike():
    assert type(portable.sin(np.float32(1))) is float


def _as_on_another_machine():
    """Return variables that switch off each library's vector instructions, but for Numba's.

    Numba would compile every kernel again. NumPy 1.26 can also promote types as NumPy 2 does.
    """
    version = np.lib.NumpyVersion(np.__version__)
    kernels = (np._core if version >= "2.0.0" else np.core)._multiarray_umath
    present = [name for name in kernels.__cpu_dispatch__ if kernels.__cpu_features__[name]]
    return {
        "NPY_DISABLE_CPU_FEATURES": " ".join(present),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4",
        "NUMBA_NUM_THREADS": "3",
        **({"NPY_PROMOTION_STATE": "weak"} if version >= "1.26.0" else {}),
    }


def test_worlds_have_the_same_bits_without_vector_instructions(tmp_path):
    here = fingerprints.fingerprints(orogen.generate, fingerprints.SMALL)
    command = sys.executable, "-P", fingerprints.__file__, "--small", tmp_path / "there.json"
    run(*command, env=os.environ | _as_on_another_machine())
    there = json.loads((tmp_path / "there.json").read_text())
    assert {f"{case}: height" for case in fingerprints.SMALL} <= there.keys()
    assert fingerprints.differing(here, there) == []
