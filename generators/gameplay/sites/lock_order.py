"""Shares the regions out among the locks, so that each pinned gate lies between two of them.

Regions open one by one, each beside an open one, and that order is cut into a run for each lock.
Without pins, the easiest opens next and the runs are even. With them, dynamic programming finds
the most even cuts that suit the gates, in that order and in others with ever more noise on the
scores. The result that strays least from the plain one wins.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.stage import Arrays
from ...schema.play_kinds import Site
from ..pins.table import PinRefused, pinned
from .settings import SiteSettings

_ORDERS, _MOST_NOISE = 150, 2.0
_MOST_LOCKS = int(SiteSettings.specs()["locks"].high)


class Parting(NamedTuple):
    """A pinned gate: its row of `PINS`, its regions' rows, and its lock, or 0 for any."""

    row: int
    regions: list[int]
    lock: int


def partings(arrays: Arrays) -> list[Parting]:
    return [
        Parting(row, [int(pin.region) - 1, int(pin.other) - 1], int(pin.lock))
        for row, pin in pinned(arrays, Site.GATE)
    ]


def _turns(joined: np.ndarray, scores: np.ndarray, start: int) -> np.ndarray:
    """Return each region's turn to open, if the easiest beside the open ones is always next."""
    turns, beside = np.full(len(scores), -1), np.arange(len(scores)) == start
    for turn in range(len(scores)):
        region = np.where(beside & (turns < 0), scores, np.inf).argmin()
        turns[region], beside = turn, beside | joined[region]
    return turns


def _cut(turns: np.ndarray, locks: int, gates: list[Parting]) -> tuple[float, np.ndarray]:
    """Return how far the best cuts lie from even ones, which may be infinite, and the locks."""
    count = len(turns)
    first, end = np.indices((count + 1, count + 1))
    costs, choices = np.r_[0, np.full(count, np.inf)], []
    for lock in range(locks + 1):
        # Whether this lock may take the turns from `first` up to `end`.
        suits = first < end
        for gate in gates:
            early, late = np.sort(turns[gate.regions])
            is_wrong = (first <= early) | (gate.lock not in (0, lock))
            suits &= ~((first <= late) & (late < end) & is_wrong)
        totals = np.where(suits, costs[:, None], np.inf)
        even_end = -(-(lock + 1) * count // (locks + 1))
        choices.append(totals.argmin(axis=0))
        costs = totals.min(axis=0) + (end[0] - even_end) ** 2
    cuts = [count]
    for choice in choices[:0:-1]:
        cuts.insert(0, choice[cuts[0]])
    return float(costs[count]), np.searchsorted(cuts, turns, side="right")


def _best(orders: list[np.ndarray], locks: int, gates: list[Parting]) -> np.ndarray | None:
    """Return each region's lock, with as few more than `locks` as the gates need, or None."""
    most = min(_MOST_LOCKS, len(orders[0]) - 1)
    for count in range(min(max(locks, *(gate.lock for gate in gates)), most), most + 1):
        least, best = np.inf, None
        for turns in orders:
            if (strayed := abs(turns - orders[0]).sum() / 2) < least:
                cost, found = _cut(turns, count, gates)
                least, best = (cost + strayed, found) if cost + strayed < least else (least, best)
        if best is not None:
            return best
    return None


def _noisy(scores: np.ndarray) -> Iterator[np.ndarray]:
    random = np.random.default_rng(0)
    for amount in np.linspace(0, _MOST_NOISE, _ORDERS):
        yield scores + amount * random.random(len(scores))


def assign_locks(
    joined: np.ndarray, scores: np.ndarray, start: int, locks: int, gates: list[Parting]
) -> np.ndarray:
    """Return each region's lock. Lock 0 is open from the beginning.

    `joined[a, b]` tells whether a path joins two regions, and `start` is the starting one's row.
    """
    count = len(scores)
    if not gates:
        return _turns(joined, scores, start) * (min(locks, count - 1) + 1) // count
    orders = [_turns(joined, each, start) for each in _noisy(scores)]
    if (found := _best(orders, locks, gates)) is not None:
        return found
    gate = next(e for n, e in enumerate(gates, 1) if _best(orders, locks, gates[:n]) is None)
    if gate.lock:
        raise PinRefused(
            gate.row,
            f"The {count} regions cannot open in an order that gives this gate lock {gate.lock}."
            " Set its Lock to 0 for any, move it, or raise regions.count.",
        )
    raise PinRefused(
        gate.row,
        "The other pinned gates leave it no lock. Set their Lock to 0 for any, or remove one.",
    )
