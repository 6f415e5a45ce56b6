"""Finds which points were moved, turned, scaled, added or deleted since they were recorded."""

from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...data.instancers import INSTANCER
from ...data.meshes import read_points
from ...data.parts import ROLE, find_part, unshare_data
from ...data.spaces import in_map_space, transform_points
from .ground import Ground
from .kinds import has_points, kind_of
from .matching import SAME_PLACE_M, clearing_radii
from .record import UNKNOWN_SEED, State, checksums, new_rows, read_pose, read_record, write_record

# A smaller change of z is rounding.
_SAME_HEIGHT_M = 1e-3
_NUDGE_M = 5


class HandWork(NamedTuple):
    """An up-to-date record: a row for each vertex, and the rows of removed points."""

    rows: np.ndarray
    removed: np.ndarray
    # Whether it differs from the stored record.
    is_new: bool = False

    @property
    def is_placed(self) -> np.ndarray:
        return self.rows["state"] == State.PLACED

    @property
    def is_empty(self) -> bool:
        return not (len(self.removed) or self.is_placed.any())


def matrix_of(points: bpy.types.Object, terrain: bpy.types.Object) -> Matrix:
    """Return the matrix from the points' space to the map's, unless that cannot be inverted."""
    matrix = in_map_space(points, terrain)
    return matrix if abs(matrix.determinant()) > 1e-12 else Matrix()


def is_converted(points: bpy.types.Object) -> bool:
    """Tell whether the user has turned the instances into a plain mesh."""
    return bool(points.data.polygons) and INSTANCER.find(points) is None


def _lifts(points: bpy.types.Object, places: np.ndarray, ground: Ground) -> np.ndarray:
    """Return the height above the ground of local places, less that of the object as a whole."""
    matrix = matrix_of(points, ground.terrain)
    return ground.lifts(transform_points(places, matrix) - (0, 0, matrix.translation.z))


def _without_record(points: bpy.types.Object, ground: Ground) -> HandWork:
    """Guess the record. A point that is off the ground, or has no size, was placed by hand."""
    places, slack_m = read_points(points.data), kind_of(points[ROLE]).slack_m
    rows = new_rows(places, UNKNOWN_SEED)
    if len(rows) and ground.terrain.data.polygons:
        scale = read_pose(points.data).get("scale", np.zeros((len(rows), 1)))
        is_added = ~scale.any(axis=1)
        lifts = ground.lifts(places)
        # Without land under it, a point is over a hole or beyond the map.
        corner = np.abs(ground.terrain.bound_box).max(axis=0)[:2]
        is_placed = (
            is_added | (abs(lifts) > slack_m) | (abs(places[:, :2]) > corner + 1).any(axis=1)
        )
        rows["state"][is_placed], rows["lift_m"] = State.PLACED, np.nan_to_num(lifts)
        rows["home"][is_added] = np.nan
    return HandWork(rows, rows[:0], bool(len(rows)))


def _new_lifts(
    points: bpy.types.Object, places: np.ndarray, rows: np.ndarray, ground: Ground
) -> np.ndarray:
    """Return the height above the ground that is meant for edited places, given their former rows.

    Only a move straight up or down changes a lift. Any other move changes z by the way, so a point
    that is dragged over a slope stands on it.
    """
    lifts, rise = rows["lift_m"] * (rows["state"] == State.PLACED), places[:, 2] - rows["z"]
    is_home = (abs(places[:, :2] - rows["home"]) < SAME_PLACE_M).all(axis=1)
    is_level = abs(rise) < _SAME_HEIGHT_M
    asked = is_home & (~is_level | (rows["state"] == State.GENERATED))
    seen, rise = _lifts(points, places[asked], ground), rise[asked]
    # One that was only turned or scaled stays as far off the ground as it was generated.
    seen[is_level[asked] & (abs(seen) > kind_of(points[ROLE]).slack_m)] = 0
    # One that went straight up or down may have had the ground sculpted under it since.
    straight = lifts[asked] + rise
    seen = np.where(~is_level[asked] & ~(abs(seen) < abs(straight) + 1), straight, seen)
    lifts[asked] = np.where(np.isnan(seen), lifts[asked], seen)
    return lifts


def _with_clearings(
    removed: np.ndarray, rows: np.ndarray, places: np.ndarray, seed: int
) -> np.ndarray:
    # A point that was only turned, scaled or nudged clears nothing.
    is_left = (abs(places[:, :2] - rows["home"]) < _NUDGE_M).all(axis=1)
    own = removed["seed"] == seed
    radii_m = clearing_radii(removed["home"][own], rows["home"][is_left])
    removed["clearing_m"][own] = np.maximum(removed["clearing_m"][own], radii_m)
    return removed


def read_hand_work(points: bpy.types.Object, ground: Ground) -> HandWork:
    """Compare the points with their record. Call it in Object Mode, before the land is replaced."""
    # Applying the modifier empties the mesh, which is not meant to delete the points.
    is_applied = not points.data.vertices and INSTANCER.find(points) is None
    if is_applied or (record := read_record(mesh := points.data)) is None:
        return _without_record(points, ground)
    (table, links), places, pose = record, read_points(mesh), read_pose(mesh)
    blank = new_rows(np.full((1, 2), np.nan), UNKNOWN_SEED)
    blank["z"] = np.nan
    rows = np.concatenate([table, blank])[links]
    is_same = checksums(places, pose) == rows["checksum"]
    if not is_same.any():
        # An attribute was removed or set as a whole, which must not pin every point.
        is_same = (abs(places - np.c_[rows["home"], rows["z"]]) < SAME_PLACE_M).all(axis=1)
        is_same &= not {"yaw", "scale"} <= pose.keys()
    # Of copies that lie on one another, the first is the original.
    same = np.flatnonzero(is_same & (links >= 0))
    intact, first = np.unique(links[same], return_index=True)
    edited = np.delete(np.arange(len(rows)), same[first])
    missing = np.delete(table, intact)
    removed = missing[missing["state"] != State.PLACED]
    is_lost = removed["state"] == State.GENERATED
    if len(edited):
        rows["lift_m"][edited] = _new_lifts(points, places[edited], rows[edited], ground)
        rows["state"][edited], rows["is_correction"][edited] = State.PLACED, False
    if is_lost.any():
        removed["state"] = State.REMOVED
        removed = _with_clearings(removed, rows, places, removed["seed"][is_lost][0])
    return HandWork(rows, removed, bool(len(edited) or is_lost.any()))


def meant_lifts(points: bpy.types.Object, ground: Ground) -> np.ndarray:
    """Return how far above the ground the user has put each point, which is mostly 0."""
    work = read_hand_work(points, ground)
    # Without a record, a point may only seem lifted, because the land was sculpted under it.
    is_guess = (work.rows["seed"] == UNKNOWN_SEED) & np.isfinite(work.rows["home"][:, 0])
    rise_m = matrix_of(points, ground.terrain).translation.z
    return work.rows["lift_m"] * (work.is_placed & ~is_guess) + np.float32(rise_m)


def instancers_of(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the terrain's own points of each species and kind of prop."""
    roles = filter(has_points, {str(each.get(ROLE)) for each in terrain.children})
    found = (find_part(scene, terrain, role) for role in sorted(roles))
    return [each for each in found if each and not is_converted(each)]


def record_hand_work(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    """Bring the records up to date, while the ground that the user saw is still there."""
    ground = Ground(scene, terrain)
    for points in instancers_of(scene, terrain):
        if (work := read_hand_work(points, ground)).is_new:
            unshare_data(points)
            write_record(points.data, work.rows, work.removed)
