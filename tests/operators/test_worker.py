import pickle
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress

import numpy as np
import psutil
import pytest
from support import PRESETS

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.views.chunks import Detail
from orogen.operators.jobs import Job
from orogen.operators.processes import FULL, QUICK, stop_workers
from orogen.operators.tasks import Preview, Show

SMALL = orogen.Recipe().changed({"resolution": 65})
LARGE = SMALL.changed({"resolution": 2049})


@pytest.fixture(autouse=True)
def _no_worker_left():
    yield
    stop_workers()


def show(recipe):
    return Job(Show(recipe, True, Detail()))


def wait_for(condition):
    for _ in range(15_000):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("That never came.")


def finish(job):
    with closing(job):
        return wait_for(job.poll)


def workers(parent=None):
    found = []
    for each in psutil.Process(parent).children():
        with suppress(psutil.Error):
            found += [each] * ("worker_start" in str(each.cmdline()))
    return found


def test_the_worker_makes_the_same_world_and_reports_progress():
    display, world = finish(job := show(SMALL)), orogen.generate(recipe=SMALL)
    assert np.array_equal(display.land.vertices[:, 2], world.fields["height"].ravel())
    assert sum(len(each.rows) for each in display.stands.values()) == world.instance_count > 0
    assert job.stage == "mesh"
    assert 0.5 < job.done < 1


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_reaches_a_worker_as_it_is(preset):
    assert pickle.loads(pickle.dumps(recipe := read_preset(preset))) == recipe


def test_the_worker_passes_on_a_mistake_and_lives_on():
    with pytest.raises(orogen.OrogenError, match="does not exist"):
        finish(show(SMALL.changed({"heightmap": "missing.tif"})))
    (worker,) = workers()
    assert finish(show(SMALL)).world.recipe == SMALL
    assert workers() == [worker]


def test_cancelling_ends_its_own_process_alone_and_the_next_job_works():
    preview, job = Job(Preview(SMALL, True), QUICK), show(LARGE)
    assert len(workers()) == 2
    job.close()
    wait_for(lambda: len(workers()) == 1)
    assert finish(preview).world.recipe == finish(show(SMALL)).world.recipe == SMALL


def test_a_worker_that_dies_is_reported():
    job = show(SMALL)
    workers()[0].kill()
    with pytest.raises(orogen.OrogenError, match="worker process ended"):
        finish(job)


def test_a_worker_that_cannot_start_does_not_blame_the_memory(tmp_path, monkeypatch):
    (tmp_path / "psutil.py").write_text("raise ImportError")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(orogen.OrogenError, match="could not start") as refused:
        finish(show(SMALL))
    assert "memory" not in str(refused.value)


def test_a_library_that_does_not_load_is_named(tmp_path, monkeypatch):
    (tmp_path / "numba.py").write_text("raise OSError('msvcp140.dll was not found')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(orogen.OrogenError, match=r"failed: OSError: msvcp140\.dll"):
        finish(show(SMALL))


def test_another_pythons_variables_do_not_reach_the_worker(tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit(3)")
    for name in ("PYTHONHOME", "PYTHONPATH"):
        monkeypatch.setenv(name, str(tmp_path))
    assert finish(show(SMALL)).world.recipe == SMALL


def test_a_worker_that_is_slow_to_die_is_cleared_away_without_a_thread(monkeypatch):
    process, threads = FULL.start(), threading.enumerate()
    monkeypatch.setattr(process, "kill", lambda: None)
    FULL.stop(timeout_seconds=0)
    assert threading.enumerate() == threads
    # It ends by itself, since its pipe is closed.
    wait_for(lambda: FULL.stop() or process.returncode is not None)


def test_the_worker_says_when_it_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("OROGEN_CACHE_DIR", str(tmp_path))
    with closing(job := show(SMALL)):
        assert wait_for(lambda: job.poll() or job.compiling) is True


def test_a_cancelled_job_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    job = show(LARGE)
    assert any(tmp_path.iterdir())
    assert FULL.held_bytes() > 0
    job.close()
    assert not any(tmp_path.iterdir())
    wait_for(lambda: not workers())


DOOMED = """
import sys, tempfile, time, orogen
from orogen.operators.jobs import Job
from orogen.operators.tasks import Preview
tempfile.tempdir = sys.argv[1]
job = Job(Preview(orogen.Recipe().changed({"resolution": 2049}), True))
while job.poll() is None and not job.stage:
    time.sleep(0.02)
print(flush=True)
time.sleep(300)
"""


def test_a_busy_worker_ends_and_clears_up_when_blender_crashes(tmp_path):
    command = [sys.executable, "-P", "-c", DOOMED, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (worker,) = workers(parent.pid)
        assert any(tmp_path.iterdir())
        parent.kill()

    def has_ended():
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(has_ended)
    assert not any(tmp_path.iterdir())


def test_the_next_job_clears_what_was_left_when_both_processes_were_killed(tmp_path, monkeypatch):
    command = [sys.executable, "-P", "-c", DOOMED, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        for process in (*workers(parent.pid), parent):
            process.kill()
    assert any(tmp_path.iterdir())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    show(SMALL).close()
    assert not any(tmp_path.iterdir())
