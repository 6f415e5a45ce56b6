import time
from contextlib import closing

import psutil
import pytest
from support import assert_same_world

import orogen
from orogen.operators.jobs import Job, stop_worker

SMALL = orogen.Recipe().changed({"resolution": 65})


@pytest.fixture(autouse=True)
def _no_worker_left():
    yield
    stop_worker()


def finish(job):
    with closing(job):
        for _ in range(6000):
            if (world := job.poll()) is not None:
                return world
            time.sleep(0.02)
    pytest.fail("The worker never answered.")


def workers():
    return [each for each in psutil.Process().children() if "worker_start" in str(each.cmdline())]


def test_the_worker_makes_the_same_world_and_reports_progress():
    job = Job(SMALL)
    assert_same_world(finish(job), orogen.generate(recipe=SMALL))
    assert job.stage == "scatter"
    assert 0.5 < job.done < 1


def test_the_worker_passes_on_a_mistake_and_lives_on():
    with pytest.raises(orogen.OrogenError, match="does not exist"):
        finish(Job(SMALL.changed({"heightmap": "missing.tif"})))
    (worker,) = workers()
    assert finish(Job(SMALL)).recipe == SMALL
    assert workers() == [worker]


def test_cancelling_ends_the_process_and_the_next_job_works():
    job = Job(SMALL.changed({"resolution": 2049}))
    assert workers()
    job.close()
    assert not workers()
    assert finish(Job(SMALL)).recipe == SMALL


def test_a_worker_that_dies_is_reported():
    job = Job(SMALL)
    workers()[0].kill()
    with pytest.raises(orogen.OrogenError, match="worker process ended"):
        finish(job)
