"""What a step of the pipeline is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .fields import Field
from .settings import Selection, Settings

# Arrays by the names of their fields. One that no stage has made is not in the mapping.
Arrays = Mapping[str, np.ndarray]
# Takes the recipe, and returns something true if a stage is to run.
Switch = Callable[[Mapping[str, Any]], object]


def any_of(*keys: str) -> Switch:
    """Return a switch that is on if any of these settings is not 0, empty or off."""
    return lambda recipe: any(recipe[key] for key in keys)


def all_of(*keys: str) -> Switch:
    """Return a switch that is on if none of these settings is 0, empty or off."""
    return lambda recipe: all(recipe[key] for key in keys)


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A pure function with its declared inputs and outputs.

    It is given nothing but what it declares, and its cache key is the hash of just that.
    """

    # Unique. `World.timings` adds up the seconds of all stages by the part before any dot.
    id: str
    # For the progress bar.
    label: str
    # Its seed derives from the world's and from this word, so another word gives other worlds.
    seed_key: str
    # `run(*settings, grid, seed, arrays)` returns arrays by name, and changes none of its inputs.
    # It leaves out any that it has no cause to create or to update.
    run: Callable[..., Arrays]
    # Whole sections, or parts of them such as `ColourSettings.only("sand_m")`.
    settings: tuple[type[Settings] | Selection, ...] = ()
    # Earlier stages' arrays. A name that ends in a dot stands for all that start with it.
    reads: tuple[str, ...] = ()
    # Earlier stages' arrays that it reads and may replace.
    updates: tuple[str, ...] = ()
    # The arrays that it is the first to write.
    creates: tuple[Field, ...] = ()
    # About its time at the default resolution, in hundredths of a second. It paces progress bars.
    cost: float = 1
    # While this is off the stage is skipped, and the arrays that it creates are absent.
    switch: Switch = lambda recipe: True
    # Whether it may update `height` after the late layers. It must then keep all that was derived
    # from the height in step, so few stages do.
    reshapes_finished_land: bool = False

    def __post_init__(self) -> None:
        for name in ("settings", "reads", "updates", "creates"):
            if not isinstance(getattr(self, name), tuple) or type(getattr(self, name)) is Selection:
                raise TypeError(f"`{name}` of the stage {self.id} must be a tuple. Add a comma.")

    @property
    def timing_key(self) -> str:
        return self.id.partition(".")[0]

    @property
    def selections(self) -> list[Selection]:
        return [each if isinstance(each, Selection) else Selection(each) for each in self.settings]

    @property
    def writes(self) -> tuple[str, ...]:
        return *self.updates, *(field.name for field in self.creates)

    def inputs(self, arrays: Arrays) -> dict[str, np.ndarray]:
        """Return those of `arrays` that it reads or updates."""
        names = {*self.reads, *self.updates}
        groups = tuple(name for name in names if name.endswith("."))
        return {n: each for n, each in arrays.items() if n in names or n.startswith(groups)}
