"""Makes tiles on the workers of a Dask cluster. Dask is optional, and imported only on use."""

import asyncio
import hashlib
import time
from collections import deque
from collections.abc import Collection, Generator, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.grid import Grid
from ...generators.core.stage import Arrays
from ...generators.pipeline.assembly import Span, TileSource, tile_in_thread
from ...generators.pipeline.world import World

# How long a scheduler may take to answer at first, and to get its first worker.
CONNECT_SECONDS = 5.0
# How long a cluster that has begun may go without an answer, or without any worker.
PATIENCE_SECONDS = 60.0
_POLL_SECONDS = 0.5


@cache
def code_digest() -> str:
    """Return a hash of the source that makes a tile, whatever the system's line ends."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for name in sorted(e.relative_to(root).as_posix() for e in root.glob("generators/**/*.py")):
        digest.update(name.encode() + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def _other_code(who: str) -> OrogenError:
    return OrogenError(
        f"{who} has no Orogen, or not the same code as this machine. Install the same version"
        " for the scheduler and every worker."
    )


def _received(base: World) -> "_Parcel":
    # Arrays come off the wire at any address, and kernels are compiled for aligned, read-only ones.
    arrays = {name: np.require(values, requirements="A") for name, values in base.arrays.items()}
    for values in arrays.values():
        values.flags.writeable = False
    return _Parcel(World(base.recipe, base.grid, arrays, base.timings))


class _Parcel:
    """Carries a base to the workers."""

    def __init__(self, base: World) -> None:
        self.base = replace(base, arrays=dict(base.arrays), unedited=None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.base,)


def _tile_on_worker(digest: str, parcel: _Parcel, grid: Grid, *span: range) -> Arrays:
    # Checked for each tile, since a worker may join at any time.
    if digest != code_digest():
        raise _other_code("A worker")
    return dict(tile_in_thread(parcel.base, grid, (span[0], span[1])))


def _await_threads(client: Any, seconds: float) -> int:
    """Return the number of the workers' threads, waiting this long for there to be any."""
    deadline = time.monotonic() + seconds
    while not (threads := sum(client.nthreads(callback_timeout=seconds).values())):
        if time.monotonic() > deadline:
            raise OrogenError(
                f"The Dask scheduler at {client.scheduler.address} has had no worker for"
                f" {seconds:g} seconds. Start one with: dask worker {client.scheduler.address}"
            )
        time.sleep(_POLL_SECONDS)
    return threads


def _check_code(client: Any) -> None:
    digests = client.run(code_digest, on_error="return", callback_timeout=PATIENCE_SECONDS)
    for worker, digest in digests.items():
        # A worker that has just died is no cause to stop.
        if digest != code_digest() and not isinstance(digest, OSError):
            raise _other_code(f"The worker {worker}")
    try:
        # The scheduler unpickles each task, so it imports this module too.
        client.run_on_scheduler(code_digest)
    except (ImportError, AttributeError):
        raise _other_code("The scheduler") from None


@contextmanager
def _explaining_failures(address: str) -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker:
        raise OrogenError(
            "One Dask worker after another died on the same tile. They may be short of memory."
        ) from None
    except (OSError, CancelledError):
        raise OrogenError(f"The Dask scheduler at {address} does not answer.") from None


async def _identity(address: str) -> Any:
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as server:
        return await asyncio.wait_for(server.identity(), CONNECT_SECONDS)


def _check_scheduler(address: str) -> None:
    """Refuse an address where no scheduler answers. On a silent one, a client would hang."""
    # In a thread, since this one may have an event loop running, as in a notebook.
    with ThreadPoolExecutor(1) as thread, _explaining_failures(address):
        try:
            is_scheduler = (
                thread.submit(asyncio.run, _identity(address)).result()["type"] != "Worker"
            )
        except (ValueError, TypeError, RuntimeError) as error:
            raise OrogenError(f"Cannot use the cluster {address}: {error}") from None
        except (MemoryError, OverflowError):
            # Dask takes the first bytes of another protocol for the size of a message.
            is_scheduler = False
    if not is_scheduler:
        raise OrogenError(
            f"What answers at {address} is no Dask scheduler. Give the address that a scheduler"
            " prints, and not that of its dashboard or of a worker."
        )


def _await_any(futures: Collection[Any]) -> None:
    """Wait a while for one to end. Dask's own `wait` works only with a default client."""
    deadline = time.monotonic() + _POLL_SECONDS
    while time.monotonic() < deadline and not any(each.done() for each in futures):
        time.sleep(_POLL_SECONDS / 50)


def _tiles(
    client: Any, address: str, base: World, grid: Grid, spans: list[Span]
) -> Generator[tuple[Span, Arrays], None, None]:
    """The `TileSource` of a cluster. Finished tiles wait on the workers, and come one at a time."""
    waiting, parcel = deque(spans), None
    running: dict[Any, Span] = {}
    with _explaining_failures(address):
        while waiting or running:
            if client.status != "running":
                raise ConnectionError
            threads = _await_threads(client, PATIENCE_SECONDS)
            # Dask makes a dead worker's tiles again, but cannot replace a base that all have lost.
            if parcel is None or parcel.status != "finished":
                parcel = client.scatter(_Parcel(base), hash=False, timeout=PATIENCE_SECONDS)
            while waiting and len(running) < 2 * threads:
                span = waiting.popleft()
                job = _tile_on_worker, code_digest(), parcel, grid, *span
                running[client.submit(*job, pure=False)] = span
            _await_any(running)
            for future in [each for each in running if each.done()]:
                try:
                    tile = future.result(PATIENCE_SECONDS)
                except (CancelledError, TimeoutError):
                    waiting.appendleft(running.pop(future))
                else:
                    yield running.pop(future), tile


@contextmanager
def cluster_tiles(address: str) -> Iterator[TileSource]:
    """Connect to a Dask scheduler, check its workers, and yield a source of tiles."""
    if not isinstance(address, str) or not address.strip():
        raise OrogenError(
            f"A cluster is a Dask scheduler's address, such as tcp://HOST:8786, not {address!r}."
        )
    if find_spec("distributed") is None:
        raise OrogenError(
            'A cluster needs Dask. In Orogen\'s folder, run: pip install ".[cluster]"'
        )
    from distributed import Client

    _check_scheduler(address := address.strip())
    with _explaining_failures(address):
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    try:
        with _explaining_failures(address):
            _await_threads(client, CONNECT_SECONDS)
            _check_code(client)
        yield partial(_tiles, client, address)
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)
