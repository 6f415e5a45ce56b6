"""Output arrives whole, whatever other runs and programs do, and even if its run is killed."""

import errno
import json
import os
import stat
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from orogen.formats import files, swap
from orogen.formats.files import Staging, check_folder, finish_pending_commit, staged
from orogen.formats.scratch import Scratch
from orogen.generators.core.errors import OrogenError

FORMER = {"a/1": "old", "b": "old", "list.json": "old", "mine": "mine"}
NEXT = {"a/1": "new", "c/2": "new", "list.json": "new"}
# Ends as a killed process does, before its Nth move.
DOOMED = """
import itertools, json, os, sys
from pathlib import Path
from orogen.formats.files import Staging
real, calls = Path.replace, itertools.count()
Path.replace = lambda *paths: os._exit(9) if next(calls) == int(sys.argv[2]) else real(*paths)
staging = Staging(Path(sys.argv[1]))
for name, text in json.loads(sys.argv[3]).items():
    (staging.path / name).parent.mkdir(exist_ok=True)
    (staging.path / name).write_text(text)
with staging.committing() as leaving:
    leaving.update(name for name in ["b"] if (staging.folder / name).exists())
os._exit(9)
"""


def fill(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write(folder, texts):
    with staged(folder) as stage:
        fill(stage, texts)


def held(folder):
    return {name: (folder / name).read_text() for name in swap.names_in(folder)}


def kill_at(move, folder):
    command = [sys.executable, "-P", "-c", DOOMED, folder, str(move), json.dumps(NEXT)]
    assert subprocess.run(command, timeout=100).returncode == 9
    assert any(folder.parent.rglob(".orogen-*"))


@pytest.fixture
def folder(tmp_path):
    fill(tmp_path / "out", FORMER)
    return tmp_path / "out"


# Three files leave and three arrive, and the seventh move completes the swap.
@pytest.mark.parametrize("move", range(8))
def test_the_run_after_a_killed_one_finds_one_whole_result_and_no_litter(folder, move):
    kill_at(move, folder)
    if (folder / "list.json").exists():
        listed = FORMER if (folder / "list.json").read_text() == "old" else NEXT
        assert listed.items() <= held(folder).items()
    write(folder, {"later": ""})
    assert held(folder) == (FORMER if move < 7 else NEXT) | {"mine": "mine", "later": ""}
    assert not any(folder.glob(".*"))


def test_what_the_user_does_after_a_killed_run_is_kept_with_the_former_files(folder):
    kill_at(5, folder)
    fill(folder, {"a/1": "edited since"})
    finish_pending_commit(folder)
    shown = {name: text for name, text in held(folder).items() if name[0] != "."}
    assert shown == FORMER | {"a/1": "edited since", "replaced~/a/1": "old"}


def test_a_run_that_was_killed_making_its_folder_leaves_nothing_above_it(tmp_path):
    (tmp_path / "top").mkdir()
    kill_at(1, tmp_path / "top/out")
    write(tmp_path / "top/out", {"later": ""})
    assert held(tmp_path) == {"top/out/later": ""}


def test_a_forged_list_of_arrivals_deletes_nothing_outside(folder, tmp_path):
    (outside := tmp_path / "precious").write_text("mine")
    stamp = [outside.stat().st_size, outside.stat().st_mtime_ns]
    forged = json.dumps({"../precious": stamp, str(outside): stamp, "\0": stamp})
    fill(folder, {f"{swap.UNDO}/arriving.json": forged})
    write(folder, {"later": ""})
    assert outside.exists()
    assert held(folder) == FORMER | {"later": ""}


def test_a_live_runs_files_are_left_alone(folder):
    with closing(Staging(folder)) as first:
        fill(first.path, NEXT)
        write(folder, {"other": ""})
        with first.committing():
            pass
    assert held(folder) == FORMER | NEXT | {"other": ""}


def test_only_abandoned_scratch_folders_are_cleared(tmp_path):
    code = "import os, sys, pathlib; from orogen.formats.scratch import Scratch\n"
    code += "Scratch(pathlib.Path(sys.argv[1]), 'orogen-'); os._exit(0)"
    fill(tmp_path, {"orogen-projects/new/mine": "mine"})
    os.utime(tmp_path / "orogen-projects", (0, 0))
    with closing(Scratch(tmp_path, "orogen-")) as live:
        subprocess.run([sys.executable, "-P", "-c", code, tmp_path], check=True, timeout=100)
        assert len(list(tmp_path.iterdir())) == 3
        Scratch(tmp_path, "orogen-").close()
        assert {path.name for path in tmp_path.iterdir()} == {"orogen-projects", live.path.name}


def test_staging_without_a_lock_goes_once_it_is_old_unless_it_holds_former_files(folder):
    kept = {".orogen-still_on/new/a": "", ".orogen-half_way/0": "old"}
    fill(folder, kept | {".orogen-long_ago/new/a": ""})
    for name in (".orogen-half_way", ".orogen-long_ago"):
        os.utime(folder / name, (0, 0))
    write(folder, {})
    assert held(folder) == FORMER | kept


def test_runs_into_one_folder_take_turns(tmp_path):
    names = [f"part/{number}" for number in range(30)]
    with ThreadPoolExecutor(3) as pool:
        for _ in range(5):
            list(pool.map(lambda text: write(tmp_path / "out", dict.fromkeys(names, text)), "abc"))
            assert held(tmp_path / "out") in [dict.fromkeys(names, text) for text in "abc"]
            assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_run_that_cannot_get_its_turn_is_refused_by_name(folder, monkeypatch):
    monkeypatch.setattr(files, "_LOCK_TIMEOUT_SECONDS", 0.05)
    with closing(Staging(folder)) as first, first.committing(), ThreadPoolExecutor(1) as pool:
        refusal = pool.submit(write, folder, NEXT).exception()
    assert f"Another run is writing to {folder}" in str(refusal)
    assert held(folder) == FORMER


@pytest.mark.parametrize("refusals", [3, 1000])
def test_a_locked_file_is_waited_for_and_then_named(folder, monkeypatch, refusals):
    real, calls = Path.replace, iter(range(1000))

    def replace(source, target):
        if source == folder / "a/1" and next(calls) < refusals:
            raise PermissionError(errno.EACCES, "It is being used by another process")
        return real(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    if refusals == 3:
        write(folder, NEXT)
    else:
        with pytest.raises(OrogenError, match=r"Cannot replace .*out.a.1: It is being used"):
            write(folder, NEXT)
    assert held(folder) == (FORMER | NEXT if refusals == 3 else FORMER)


def test_a_read_only_file_is_replaced_without_litter(folder):
    (folder / "list.json").chmod(stat.S_IREAD)
    write(folder, NEXT)
    assert held(folder) == FORMER | NEXT


def test_an_unwritable_folder_is_tried_once(folder, monkeypatch):
    tries = []

    def refuse(path, *arguments):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "mkdir", refuse)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("It hangs on Windows."))
    with pytest.raises(OrogenError, match=r"Cannot write to .*out: Access is denied"):
        Staging(folder)
    assert len(tries) == 1


def test_a_missing_drive_is_named(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OrogenError, match=r"drive .* is not there"):
        patch.setattr(Path, "exists", lambda path: False)
        check_folder(tmp_path / "out")


def test_staging_is_as_open_as_any_folder_since_windows_hands_that_down_to_files(folder):
    with staged(folder) as stage:
        assert stat.S_IMODE(stage.parent.stat().st_mode) == stat.S_IMODE(folder.stat().st_mode)
