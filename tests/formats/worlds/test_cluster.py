"""Tiles on a real Dask cluster, which these tests start on the loopback interface."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import wraps

import pytest
from support import ROOT, assert_same_world, contents

import orogen
from orogen.cli import main
from orogen.formats.choices import make_world
from orogen.formats.worlds import cluster
from orogen.generators.pipeline import assembly

DASK = ROOT / "tests/helpers/loopback_dask.py"
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "The cluster did not start."
        time.sleep(0.05)


class Cluster:
    """A scheduler and its workers, each in a process, started as the manual says."""

    def __init__(self, folder, stack):
        self._folder, self._stack, self.workers = folder, stack, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        about = json.loads(file.read_text())
        self.address, self.dashboard = (
            about["address"],
            f"127.0.0.1:{about['services']['dashboard']}",
        )

    def _start(self, *words):
        command = [sys.executable, "-P", DASK, *map(str, words), *ON_LOOPBACK]
        process = self._stack.enter_context(subprocess.Popen(command, cwd=self._folder))
        self._stack.callback(process.kill)
        return process

    def have_workers(self, count):
        from distributed import Client

        options = "--no-nanny", "--nthreads", 1, "--local-directory", self._folder
        while len(self.workers) < count:
            self.workers.append(self._start("worker", self.address, *options))
        with Client(self.address, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == count)
            self.worker_addresses = list(client.nthreads())

    def kill_worker(self):
        self.workers[0].kill()
        self.workers.pop(0).wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The tests share it, and the last one ends it."""
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture(scope="module")
def base():
    return orogen.generate(resolution=65, settings={"scatter.limit": 2000})


@pytest.fixture(scope="module")
def made_here(base):
    return orogen.generate(base=base, zoom=1)


@pytest.fixture(autouse=True)
def _small_tiles(monkeypatch):
    monkeypatch.setattr(assembly, "TILE_SIDE", 44)


def on_cluster(dask, base, after_first_tile):
    """Make the world of `made_here`, and call `after_first_tile` while others are under way."""
    actions = [after_first_tile]

    def progress(label, done):
        if label == "Detail" and done and actions:
            assert done < 0.5
            actions.pop()()

    world = make_world(base.recipe, progress, base=base, zoom=1, cluster=dask.address)
    assert not actions
    return world


def refusal(address, folder, capsys):
    options = ["--resolution", "65", "--zoom", "1", "--cluster", address]
    assert main(["generate", *options, "--out", str(folder / "w")]) == 2
    assert contents(folder) == {}
    return capsys.readouterr().err


@pytest.mark.parametrize("is_listening", [False, True])
def test_a_closed_or_silent_port_is_refused(is_listening, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if is_listening:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        assert f"{address} does not answer" in refusal(address, tmp_path, capsys)


@pytest.mark.parametrize("address", [" ", "tcp://127.0.0.1:port"])
def test_what_is_no_address_is_refused(address, tmp_path, capsys):
    assert "cluster" in refusal(address, tmp_path, capsys)


def test_without_dask_the_message_names_the_extra(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    assert 'pip install ".[cluster]"' in refusal("tcp://127.0.0.1:0", tmp_path, capsys)


def test_a_scheduler_without_workers_is_refused(dask, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    assert f"dask worker {dask.address}" in refusal(dask.address, tmp_path, capsys)


def test_a_dashboard_or_a_worker_is_no_scheduler(dask, tmp_path, capsys, monkeypatch):
    dask.have_workers(2)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    assert "is no Dask scheduler" in refusal(dask.worker_addresses[0], tmp_path, capsys)
    assert dask.dashboard in refusal(dask.dashboard, tmp_path, capsys)


def test_workers_make_the_same_world_bit_for_bit(dask, base, made_here, tmp_path, monkeypatch):
    dask.have_workers(2)
    monkeypatch.delattr(assembly, "make_tile")
    orogen.save(base, tmp_path)
    options = ["--recipe", str(tmp_path / "world.json"), "--zoom", "1", "--cluster", dask.address]
    assert main(["generate", *options, "--out", str(tmp_path)]) == 0
    found = orogen.load(tmp_path)
    assert_same_world(found, made_here)
    assert all(found.arrays[k].tobytes() == each.tobytes() for k, each in made_here.arrays.items())


def test_a_worker_with_other_code_is_refused(dask, tmp_path, capsys, monkeypatch):
    dask.have_workers(2)
    # Functions go to the workers by name, so theirs is unchanged.
    other = wraps(cluster.code_digest)(lambda: "another version")
    monkeypatch.setattr(cluster, "code_digest", other)
    assert "not the same code" in refusal(dask.address, tmp_path, capsys)


def test_a_worker_that_is_killed_midway_changes_nothing(dask, base, made_here):
    dask.have_workers(2)
    assert_same_world(on_cluster(dask, base, dask.kill_worker), made_here)


def test_a_new_worker_takes_over_when_the_last_dies_with_the_base(dask, base, made_here):
    def replace_all():
        while dask.workers:
            dask.kill_worker()
        dask.have_workers(1)

    dask.have_workers(max(len(dask.workers), 1))
    assert_same_world(on_cluster(dask, base, replace_all), made_here)


def test_a_scheduler_that_dies_midway_ends_the_run(dask, base, monkeypatch):
    dask.have_workers(max(len(dask.workers), 1))
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 3)
    with pytest.raises(orogen.OrogenError, match="does not answer"):
        on_cluster(dask, base, dask.scheduler.kill)
