"""Runs the stages that pins affect, and does without each pin that cannot be kept."""

from collections.abc import Callable
from dataclasses import replace

from ..core.errors import OrogenError
from ..gameplay.pins.table import REFUSED, PinRefused, is_pin, text_array
from ..terrain.layers.pin import Pin
from .recipe import Recipe
from .run import PipelineRun


def without_pins(recipe: Recipe) -> Recipe:
    """Return the recipe of the same mountains, coasts and rivers, with a game laid out freely."""
    return recipe.with_layers(e for e in recipe.section("layers").layers if not isinstance(e, Pin))


def finish_with_pins(
    recipe: Recipe, land: PipelineRun, finish: Callable[[PipelineRun], None]
) -> PipelineRun:
    """Return a run that goes on from `land`, and has stored why it left out any pins.

    A pin may also make a stage fail that knows nothing of it, such as that of the paths. The pins
    are then taken back from the last, and the first without which the world can be made is blamed.
    """
    layers = recipe.section("layers").layers
    reasons = {number: "" for number, layer in enumerate(layers) if is_pin(layer)}

    def attempt(kept: list[int]) -> PipelineRun | OrogenError:
        own = (
            e if n in kept or n not in reasons else replace(e, mute=True)
            for n, e in enumerate(layers)
        )
        run = land.with_recipe(recipe.with_layers(own))
        try:
            finish(run)
        except OrogenError as error:
            return error.with_traceback(None)
        return run

    def first_refusal(kept: list[int], error: OrogenError) -> PinRefused:
        while not isinstance(error, PinRefused):
            if not kept:
                raise error
            if isinstance(fewer := attempt(kept := kept[:-1]), PipelineRun):
                blame = "With it there, the world cannot be laid out. Move it, or mend this:"
                return PinRefused(len(kept), f"{blame} {error}")
            error = fewer
        return error

    while isinstance(found := attempt(kept := [n for n in reasons if not reasons[n]]), OrogenError):
        refusal = first_refusal(kept, found)
        number = kept[refusal.row]
        # Later pins get another chance, since this one may have been in their way.
        reasons |= {later: "" for later in reasons if later > number} | {number: str(refusal)}
    if any(reasons.values()):
        found.arrays[REFUSED.name] = text_array([*reasons.values()])
    return found
