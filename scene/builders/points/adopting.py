"""Finds the hand work among points that were saved without a record, at their first Generate.

Their terrain's base is recovered from its meshes, so it already holds most edits. What it could not
hold shows as a difference between the points and the world.
"""

import bpy
import numpy as np

from ...data.meshes import read_points
from ...data.parts import ROLE
from .ground import Ground
from .hand_work import HandWork
from .kinds import PLANT, Kind, kind_of
from .matching import nearest
from .record import POSE, UNKNOWN_SEED, State, new_rows
from .world_points import Points, former_values


def _twins(mesh: bpy.types.Mesh, made: Points, kind: Kind) -> np.ndarray:
    """Return the index of the world's point with each vertex's place and pose, or -1."""
    places = read_points(mesh)
    twins = nearest(places[:, :2], made.places[:, :2])
    found = np.flatnonzero(twins >= 0)
    pairs = [(own, made.values[n]) for n, own in former_values(mesh, made).items() if n in POSE]
    pairs += [(places, made.places)] * kind.is_module
    gaps = np.column_stack([own[found] - theirs[twins[found]] for own, theirs in pairs])
    twins[found[(abs(gaps) > 5e-3).any(axis=1)]] = -1
    return twins


def _with_differences(work: HandWork, made: Points, twins: np.ndarray, kind: Kind) -> HandWork:
    rows = work.rows
    differs = (twins < 0) & (rows["state"] == State.GENERATED)
    rows["state"][differs] = State.PLACED
    known = np.r_[rows["home"][rows["state"] == State.GENERATED], work.removed["home"]]
    removed = new_rows(made.places, made.seed)
    removed = removed[nearest(removed["home"], known) < 0]
    removed["state"], removed["is_correction"] = State.REMOVED, kind.is_module
    if kind.is_module:
        # A recovered wall or bridge is cut into modules anew, so a small difference is no edit.
        # Some bridges are not recovered at all.
        is_near = nearest(rows["home"], made.places[:, :2], kind.reach_m) >= 0
        rows["is_correction"] = differs & (is_near | (not kind.stands))
    return HandWork(rows, np.concatenate([work.removed, removed]))


def adopted(points: bpy.types.Object, work: HandWork, made: Points, ground: Ground) -> HandWork:
    """Return the hand work that applies to a world, with any guesses settled."""
    rows, removed, kind = work.rows.copy(), work.removed.copy(), kind_of(points[ROLE])
    if not made.is_kept:
        rows["state"][rows["is_correction"]] = State.GENERATED
        # What is left was placed on other land, so it has no original in any later world.
        rows["home"][rows["seed"] == UNKNOWN_SEED] = np.nan
        return HandWork(rows, removed[~removed["is_correction"]])
    is_guess = (rows["seed"] == UNKNOWN_SEED) & np.isfinite(rows["home"]).all(axis=1)
    rows["seed"][is_guess] = removed["seed"][removed["seed"] == UNKNOWN_SEED] = made.seed
    if not is_guess.any():
        return HandWork(rows, removed)
    twins = _twins(points.data, made, kind)
    # A point that seemed off the ground was under new sculpting, if its twin stands on that.
    doubted = np.flatnonzero(is_guess & (twins >= 0) & (abs(rows["lift_m"]) > kind.slack_m))
    twin = made.places[twins[doubted]]
    rows["state"][doubted[abs(twin[:, 2] - ground.heights(twin)) < kind.slack_m]] = State.GENERATED
    work = HandWork(rows, removed)
    # Plants may have been scattered anew, but the same land has the same props.
    return work if kind is PLANT else _with_differences(work, made, twins, kind)
