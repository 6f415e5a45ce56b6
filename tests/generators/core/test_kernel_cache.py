"""The cache of compiled kernels never stops a run, and does not grow for ever."""

import errno
import os
import tempfile
import time
from pathlib import Path

import pytest

from orogen.generators.core.jit import kernel
from orogen.generators.core.kernel_cache import cache_folder


def a_kernel_with_a_name_as_long_as_any_that_the_generators_have(x):
    return 3 * x + 1


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("OROGEN_CACHE_DIR", str(tmp_path))
    cache_folder.cache_clear()
    yield tmp_path
    cache_folder.cache_clear()


def is_read_from_cache(x=2):
    """Run the kernel as a new process would."""
    compiled = kernel(a_kernel_with_a_name_as_long_as_any_that_the_generators_have)
    assert compiled(x) == 3 * x + 1
    return bool(compiled.stats.cache_hits)


DAMAGES = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "garbage": lambda data: data[::-1],
    "holed": lambda data: data[:60] + bytes(len(data[60:-60])) + data[-60:],
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
def test_a_damaged_file_is_compiled_again_and_mended(root, files, damage):
    assert not is_read_from_cache()
    (path,) = root.rglob(files)
    path.write_bytes(DAMAGES[damage](path.read_bytes()))
    assert [is_read_from_cache(), is_read_from_cache()] == [False, True]


def test_the_code_of_another_signature_is_never_run(root):
    assert not any(map(is_read_from_cache, (2, 0.5)))
    whole, real = sorted(root.rglob("*.nbc"))
    real.write_bytes(whole.read_bytes())
    assert not is_read_from_cache(0.5)


def test_a_cache_that_cannot_be_written_is_still_read(root, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError(errno.EACCES, "Permission denied")

    assert not is_read_from_cache()
    cache_folder.cache_clear()
    for name in ("replace", "utime"):
        monkeypatch.setattr(os, name, refuse)
    # On Windows, it would not return.
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("It may hang."))
    assert [is_read_from_cache(x) for x in (2, 0.5, 0.5)] == [True, False, False]


def test_kernels_run_where_the_cache_cannot_be_made(root, monkeypatch):
    (root / "file").touch()
    monkeypatch.setenv("OROGEN_CACHE_DIR", str(root / "file"))
    assert [is_read_from_cache(), is_read_from_cache()] == [False, False]


def test_paths_in_the_cache_are_short(root):
    is_read_from_cache()
    assert 0 < max(len(str(path.relative_to(root))) for path in root.rglob("*.nb?")) <= 46


def test_only_kernels_that_nobody_has_used_for_long_are_removed(root):
    own = cache_folder().name
    files = {
        f"{own}/a.nbi": 90,
        "0000000000000000/flow_1f/routing.walk-9.py311.1.nbc": 90,
        "1111111111111111/a.nbi": 3,
        "2222222222222222/notes.txt": 90,
        "mine/a.nbi": 90,
    }
    for name, days in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
        os.utime(root / Path(name).parts[0], (time.time() - days * 86_400,) * 2)
    cache_folder.cache_clear()
    cache_folder()
    assert {path.name for path in root.iterdir()} == {own, "1" * 16, "2" * 16, "mine"}
