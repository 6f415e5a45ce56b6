"""Cuts a cross-section out of the rock, column by column: a floor, two walls and a vault."""

from dataclasses import dataclass

import numpy as np

from ..core.jit import kernel
from .frame import Frame, grain_at, hardness_at, in_strata
from .stone import noise
from .volume import BAND, SIDE, Volume, fraction, is_full, lower, put, solid, uncarved, worked

# For walls without a vault.
OPEN_M = 1e6


@dataclass(frozen=True)
class Cut:
    """Lengths in metres, of which each is one number or has one for each column."""

    columns: tuple[np.ndarray, ...]
    # The column's distance from the middle of the section, and the section's half width.
    aside: np.ndarray
    half: np.ndarray | float
    floor: np.ndarray | float
    # Where the vault sets out from the walls, and how far it rises from there.
    spring: np.ndarray | float = OPEN_M
    rise: np.ndarray | float = OPEN_M
    # How far soft rock gives way beyond the section, and how far its middle swings with height.
    rough: np.ndarray | float = 0
    sway: np.ndarray | float = 0
    # What the half width gains with each metre of height.
    flare: np.ndarray | float = 0
    # The half width over which silt makes good any hole in the floor.
    tread: np.ndarray | float = 0
    # How far its walls and its vault break away along their beds and joints.
    broken: float = 0


@kernel
def _hollow(volume: Volume, start: int, frame: Frame, places: np.ndarray, cuts: np.ndarray) -> int:
    levels = SIDE * len(volume.rows)
    for index in range(start, len(cuts)):
        if is_full(volume):
            return index
        y, x, cut = places[index, 0], places[index, 1], cuts[index]
        aside, half, floor, spring, rise = cut[0], cut[1], cut[2], cut[3], cut[4]
        rough, sway, flare, tread = cut[5], cut[6], cut[7], cut[8]
        broken = cut[9]
        reach = BAND + 2 * (rough + broken)
        end = min(volume.top[y, x] + BAND / volume.lean[y, x], spring + rise + 2 * reach)
        for z in range(max(int(floor) - BAND, 0), min(int(end) + 2, levels)):
            if tread and z < floor + BAND and abs(aside) < tread + BAND:
                silt = min(fraction(min(floor - z, tread - abs(aside))), uncarved(volume, x, y, z))
                if silt > solid(volume, x, y, z):
                    put(volume, x, y, z, silt)
            across, wide = aside, half + flare * max(z - floor, 0)
            if sway:
                east, north, level = in_strata(frame, x, y, z)
                swing = noise(frame.stone, east / 17, north / 17, level / 6.5)
                swing += 0.4 * noise(frame.stone, north / 7, east / 7, level / 2.7)
                across += sway * swing * min(max(z - floor, 0) * frame.voxel / 6, 1)
            room = wide - abs(across)
            if z > spring:
                room = min(wide, rise) * (1 - np.hypot(across / wide, (z - spring) / rise))
            if room > -reach:
                if rough and room < reach:
                    room -= rough * hardness_at(volume, frame, x, y, z)
                if broken and abs(room) < BAND + 2 * broken:
                    room -= broken * grain_at(frame, x, y, z)
                lower(volume, x, y, z, fraction(-min(room, z - floor)))
    return len(cuts)


def hollowed(volume: Volume, frame: Frame, cut: Cut) -> Volume:
    section = cut.aside, cut.half, cut.floor - frame.z, cut.spring - frame.z, cut.rise
    details = cut.rough, cut.sway, cut.flare * frame.voxel, cut.tread, cut.broken
    table = np.column_stack(np.broadcast_arrays(*section, *details)).astype(float) / frame.voxel
    return worked(volume, _hollow, len(table), frame, np.column_stack(cut.columns), table)
