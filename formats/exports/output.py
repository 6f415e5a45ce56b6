"""Writes an export's files into a folder, on several threads."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ...generators.core.lazy_maps import Map
from ...generators.pipeline.runner import Progress
from .axes import for_unity
from .items import Item, MeshFormat
from .quick_png import write_image

T = TypeVar("T")
R = TypeVar("R")
Entry = dict[str, Any]
# More would gain little under the GIL, and each holds a chunk or a map in memory.
_MOST_THREADS = 4
# How many samples of chunks all threads hold together, unless one chunk has more.
_MOST_SAMPLES = 2**21


@dataclass(frozen=True)
class Output:
    """A folder being written. Methods take relative paths, and return them for the manifest."""

    folder: Path
    mesh_format: MeshFormat
    progress: Progress

    def path(self, name: str) -> Path:
        """Return a file's full path, and create its folder."""
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return path

    def data(self, name: str, *parts: bytes) -> str:
        self.path(name).write_bytes(b"".join(parts))
        return name

    def image(self, name: str, pixels: Map) -> str:
        """Write a PNG of pixels whose rows run from south to north."""
        write_image(self.path(name), pixels)
        return name

    def meshes(self, stem: str, items: Sequence[Item]) -> dict[str, Entry]:
        """Write items as one file, one subfolder deep. Return each one's manifest entry by name."""
        file, entries, turned = f"{stem}.{self.mesh_format.suffix}", {}, []
        for item in items:
            texture, cutout = item.material.texture, item.material.cutout
            place = {"file": file, "name": item.name}
            entries[item.name] = {**place, "texture": texture, "cutout": cutout}
            material = replace(item.material, texture=texture and f"../{texture}")
            turned.append(Item(item.name, for_unity(item.mesh), material))
        if items:
            self.mesh_format.write_for_engine(self.path(file), turned)
        return entries

    def each(
        self, what: str, job: Callable[[T], R], parts: Iterable[T], samples: int = 0
    ) -> list[R]:
        """Run `job` on each part in threads, reporting progress as `what`. Return the results.

        A job must not call a parallel Numba kernel: concurrent calls can abort the process.
        `samples` is how many a job holds at once, which limits the threads.
        """
        threads = min(os.cpu_count() or 1, _MOST_THREADS, max(_MOST_SAMPLES // max(samples, 1), 1))
        pool, results = ThreadPoolExecutor(threads), []
        try:
            pending = [pool.submit(job, part) for part in parts]
            for done, future in enumerate(pending):
                self.progress(what, done / len(pending))
                results.append(future.result())
            return results
        finally:
            pool.shutdown(cancel_futures=True)
