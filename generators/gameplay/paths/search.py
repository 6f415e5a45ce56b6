"""Finds the cheapest ways between hubs under a grade limit, with hairpins, tunnels and viaducts.

It is Dijkstra's search from all hubs at once, over states with a free position, height and heading
(as in hybrid A*, Dolgov et al. 2008). A state steps as a surveyor pegs out a road: to where a
circle round it meets ground that is level with it, or higher or lower by just the grade. Where the
ground blocks it, it also looks straight through or across (Galin et al. 2010).

States compete for bins. A bin is a square of the map, a band of height about as deep as one step
climbs, and the side on which the hill lies. So a slope is climbed band by band, both ways. Where
states of two hubs meet, a last move links them. moves.py has the costs.
"""

from typing import NamedTuple

import numpy as np

from ...algorithms.planar.heap import pop, sift_up
from ...core.jit import inline_kernel, kernel, leaf_kernel
from .moves import BARRED, HAIRPIN_COSINE, OPEN_M, Land, Limits, move_cost, probe, turn_cost

# The columns of a state: its place, its height and its heading as a unit vector, and the steps
# since its last hairpin. That is `_ANY_HEADING` at a hub that may be left in any direction.
_X, _Y, _Z, _EAST, _NORTH, _LEG = range(6)
# The fewest steps between two hairpins.
_SHORTEST_LEG, _ANY_HEADING = 4, 1e9
# What a move costs in another hub's territory, as a factor.
_TRESPASS_FACTOR = 5.0
# The deepest cut or fill at the end of a step, on fine cells.
_LAG_M = 3.0
_UNSEEN, _SETTLED = -1, -2
_NOBODY, _SEVERAL = -1, -2


class Bins(NamedTuple):
    """The squares of the map, [y, x], and the bins in each."""

    # The index of each square's first bin, flat, and then the number of all bins.
    first: np.ndarray
    # The number of each square's lowest band.
    lowest: np.ndarray
    # A label for each square, negative for unclaimed land.
    territory: np.ndarray
    per_x: float
    per_y: float
    per_band: float


class States(NamedTuple):
    """The cheapest state in each bin, followed by one for each hub."""

    rows: np.ndarray
    cost: np.ndarray
    parent: np.ndarray
    # The hub that each comes from.
    owner: np.ndarray
    # Each one's slot in the heap, `_UNSEEN` or `_SETTLED`.
    slots: np.ndarray
    heap: np.ndarray
    # The settled states of each square as a linked list, and their owner.
    latest: np.ndarray
    earlier: np.ndarray
    holder: np.ndarray
    # For each pair of hubs, the cost of their cheapest link, and the state at the first one's end.
    link_cost: np.ndarray
    link_state: np.ndarray


@inline_kernel
def _square(bins: Bins, x: float, y: float) -> int:
    rows, columns = bins.territory.shape
    row, column = int(np.floor(y * bins.per_y)), int(np.floor(x * bins.per_x))
    if not (0 <= row < rows and 0 <= column < columns):
        row, column = row % rows, column % columns
    return row * columns + column


@leaf_kernel
def _link(
    land: Land, limits: Limits, bins: Bins, states: States, here: int, square: int, slope: float
) -> None:
    """Try to link the state `here` to those of other hubs in a square."""
    own, rows, other = states.owner[here], states.rows, states.latest[square]
    x, y, z = rows[here, _X], rows[here, _Y], rows[here, _Z]
    height_m, width_m = bins.territory.shape[0] / bins.per_y, bins.territory.shape[1] / bins.per_x
    while other >= 0:
        there, other = other, states.earlier[other]
        theirs, total = states.owner[there], states.cost[here] + states.cost[there]
        if theirs == own or total >= states.link_cost[own, theirs]:
            continue
        dx, dy = rows[there, _X] - x, rows[there, _Y] - y
        dx -= width_m * np.rint(dx / width_m) * land.wraps_x
        dy -= height_m * np.rint(dy / height_m) * land.wraps_y
        length = np.sqrt(dx * dx + dy * dy) + 1e-9
        # Squares on opposite edges are neighbours even on a map that does not wrap.
        is_far = length > limits.span_m + 4 * limits.step_m
        if is_far or abs(rows[there, _Z] - z) > limits.grade * length + 0.5:
            continue
        for state, sign in ((here, 1), (there, -1)):
            if rows[state, _LEG] != _ANY_HEADING:
                cosine = sign * (rows[state, _EAST] * dx + rows[state, _NORTH] * dy) / length
                total += turn_cost(limits, cosine, slope) * max(limits.step_m / length, 1.0)
        most = states.link_cost[own, theirs] - total
        total += move_cost(land, limits, (x, y, z), (x + dx, y + dy, rows[there, _Z]), most)
        if total < states.link_cost[own, theirs]:
            states.link_cost[own, theirs] = states.link_cost[theirs, own] = total
            states.link_state[own, theirs], states.link_state[theirs, own] = here, there


@inline_kernel
def _offer(
    land: Land,
    limits: Limits,
    bins: Bins,
    states: States,
    here: int,
    move: tuple[float, float, float],
    slope: float,
    home: int,
    size: int,
) -> int:
    """Offer a move, as a unit heading and a length, to its bin. Return the heap's size."""
    (east, north, length), rows = move, states.rows
    start = rows[here, _X], rows[here, _Y], rows[here, _Z]
    x, y = start[0] + east * length, start[1] + north * length
    height, rise_x, rise_y, _, toll = probe(land, x, y)
    z = min(max(height, start[2] - limits.grade * length), start[2] + limits.grade * length)
    if abs(z - height) > _LAG_M + limits.cell_m / 20 or toll >= BARRED:
        return size
    square = _square(bins, x, y)
    there, count = bins.first[square], bins.first[square + 1] - bins.first[square]
    if count > 1:
        band = int(np.floor(z * bins.per_band)) - bins.lowest[square]
        there += 2 * min(max(band, 0), count // 2 - 1) + (east * rise_y > north * rise_x)
    if states.slots[there] == _SETTLED:
        return size
    total, cosine = states.cost[here], 1.0
    if rows[here, _LEG] != _ANY_HEADING:
        cosine = rows[here, _EAST] * east + rows[here, _NORTH] * north
        total += turn_cost(limits, cosine, slope)
    # Charge in advance for the earthwork that it will take to get back to the ground.
    total += 0.1 * (z - height) ** 2 * limits.step_m
    if total + length * min(toll, 1.0) / 2 >= states.cost[there]:
        return size
    label = bins.territory.flat[square]
    factor = _TRESPASS_FACTOR if label >= 0 and label != home else 1.0
    most = (states.cost[there] - total) / factor
    total += factor * move_cost(land, limits, start, (x, y, z), most)
    if total >= states.cost[there]:
        return size
    rows[there, _X], rows[there, _Y], rows[there, _Z] = x, y, z
    rows[there, _EAST], rows[there, _NORTH] = east, north
    rows[there, _LEG] = min(rows[here, _LEG], _SHORTEST_LEG) * (cosine >= HAIRPIN_COSINE) + 1
    states.cost[there], states.parent[there], states.owner[there] = total, here, states.owner[here]
    if states.slots[there] == _UNSEEN:
        states.slots[there], size = size, size + 1
    sift_up(states.heap, states.slots, states.cost, there, states.slots[there])
    return size


@inline_kernel
def _span_length(
    land: Land, limits: Limits, start: tuple[float, float, float], east: float, north: float
) -> float:
    """Return how far a tunnel or a viaduct must run to meet the ground again, or else 0."""
    side, before, deepest = 0.0, 0.0, 0.0
    for count in range(1, int(limits.span_m / limits.step_m) + 1):
        length = count * limits.step_m
        height = probe(land, start[0] + east * length, start[1] + north * length)[0]
        if count == 1:
            side = 1.0 if height > start[2] else -1.0
        depth = side * (height - start[2]) - limits.grade * length
        if depth <= 0:
            return (length + limits.step_m * depth / (before - depth)) * (deepest > OPEN_M / 2)
        if depth > 1.2 * (limits.span_m - length):
            break
        before, deepest = depth, max(deepest, depth)
    return 0.0


@inline_kernel
def _list_steps(
    land: Land,
    limits: Limits,
    state: np.ndarray,
    turns: np.ndarray,
    widest: int,
    moves: np.ndarray,
) -> int:
    """Fill `moves` with steps that keep to the ground, within `widest` turns. Return how many."""
    count, climb = 0, limits.grade * limits.step_m
    last_rise, last_east, last_north = 0.0, 0.0, 0.0
    for turn in range(-widest, widest + 1):
        cosine, sine = turns[turn, 0], turns[turn, 1]
        east = state[_EAST] * cosine - state[_NORTH] * sine
        north = state[_NORTH] * cosine + state[_EAST] * sine
        x, y = state[_X] + east * limits.step_m, state[_Y] + north * limits.step_m
        rise = probe(land, x, y)[0] - state[_Z]
        if abs(rise) < climb + _LAG_M * (abs(turn) < 3):
            moves[count, 0], moves[count, 1], moves[count, 2] = east, north, limits.step_m
            count += 1
        for level in (-climb, 0.0, climb):
            crosses = turn > -widest and (last_rise < level) != (rise < level)
            if crosses and abs(rise - last_rise) > climb * (1.0 if level == 0 else 0.25):
                share = (level - last_rise) / (rise - last_rise)
                x, y = (
                    last_east + share * (east - last_east),
                    last_north + share * (north - last_north),
                )
                scale = 1 / np.sqrt(x * x + y * y)
                moves[count, 0], moves[count, 1], moves[count, 2] = (
                    x * scale,
                    y * scale,
                    limits.step_m,
                )
                count += 1
        last_rise, last_east, last_north = rise, east, north
    return count


@kernel
def _all_linked(link_cost: np.ndarray, linked: int, most: float) -> bool:
    """Tell whether links cheaper than `most` join all hubs, of which `linked` are joined."""
    reached = np.arange(len(link_cost)) < max(linked, 1)
    for _ in range(len(reached) - max(linked, 1)):
        for hub in range(linked, len(reached)):
            for other in range(len(reached)):
                reached[hub] |= reached[other] and link_cost[hub, other] < most
    return bool(reached.all())


@kernel
def _search(
    land: Land,
    limits: Limits,
    bins: Bins,
    states: States,
    turns: np.ndarray,
    linked: int,
    patience: float,
) -> bool:
    """Settle states until `patience` times the cost at which all hubs were linked, if they were."""
    hubs, rows, moves = len(states.link_cost), states.rows, np.empty((4 * len(turns) + 8, 3))
    homes, size, settled, last_cost = np.empty(hubs, np.int64), hubs, 0, BARRED
    for hub in range(hubs):
        state = bins.first[-1] + hub
        x, y = rows[state, _X], rows[state, _Y]
        rows[state, _Z] = probe(land, x, y)[0]
        states.cost[state], states.owner[state], states.slots[state] = 0, hub, hub
        states.heap[hub], homes[hub] = state, bins.territory.flat[_square(bins, x, y)]
    while size and states.cost[states.heap[0]] <= last_cost:
        size, settled = size - 1, settled + 1
        here = pop(states.heap, states.slots, states.cost, size)
        own, state, is_hub = states.owner[here], rows[here], states.parent[here] < 0
        x, y = state[_X], state[_Y]
        start = x, y, state[_Z]
        square = _square(bins, x, y)
        states.slots[here], states.earlier[here] = _SETTLED, states.latest[square]
        is_alone = states.holder[square] == _NOBODY or states.holder[square] == own
        states.latest[square], states.holder[square] = here, own if is_alone else _SEVERAL
        _, rise_x, rise_y, _, _ = probe(land, x, y)
        slope = np.sqrt(rise_x * rise_x + rise_y * rise_y)
        x, y = x + 0.6 * limits.step_m * state[_EAST], y + 0.6 * limits.step_m * state[_NORTH]
        for dy in (-1, 0, 1):
            for dx in (-1, 0, 1):
                square = _square(bins, x + dx / bins.per_x, y + dy / bins.per_y)
                if states.holder[square] != _NOBODY and states.holder[square] != own:
                    _link(land, limits, bins, states, here, square, slope)

        # Only a hub, or a state on a slope, has cause to turn back.
        may_turn = slope > limits.grade and state[_LEG] >= _SHORTEST_LEG
        widest = len(turns) // 2 if is_hub or may_turn else len(turns) // 5
        count = _list_steps(land, limits, state, turns, widest, moves)
        # Each state looks for a span straight ahead, and every other one also to a side.
        for ray in range(1 + (settled & 1)):
            turn = ray * (settled // 4 % 4 + 1) * (1 - (settled & 2))
            east = state[_EAST] * turns[turn, 0] - state[_NORTH] * turns[turn, 1]
            north = state[_NORTH] * turns[turn, 0] + state[_EAST] * turns[turn, 1]
            length = _span_length(land, limits, start, east, north)
            if length > 0:
                moves[count, 0], moves[count, 1], moves[count, 2] = east, north, length
                count += 1
                square = _square(bins, start[0] + east * length, start[1] + north * length)
                if states.holder[square] != _NOBODY and states.holder[square] != own:
                    _link(land, limits, bins, states, here, square, slope)
        for index in range(count):
            move = moves[index, 0], moves[index, 1], moves[index, 2]
            size = _offer(land, limits, bins, states, here, move, slope, homes[own], size)
        # No link can get cheaper once it costs less than twice as much as the present state.
        is_due = last_cost == BARRED and settled % 512 == 0
        if is_due and _all_linked(states.link_cost, linked, 2 * states.cost[here]):
            last_cost = min(patience * states.cost[here], BARRED / 2)
    if size:
        # Dearer links are only the first that were seen, such as a tunnel under a good pass.
        costs = states.link_cost.ravel()
        costs[costs > 2.2 * last_cost] = BARRED
    return _all_linked(states.link_cost, linked, BARRED)


def search(
    land: Land,
    limits: Limits,
    bins: Bins,
    hubs: np.ndarray,
    heading: complex,
    turns: np.ndarray,
    linked: int,
    patience: float,
) -> tuple[States, bool]:
    """Return the states with the cheapest links between hubs, and whether those join all hubs.

    `turns` holds the cosine and sine of evenly spaced angles round a circle, from 0. `heading` is
    that of a way which arrives at the first hub, as a unit vector, or 0.
    """
    count, squares, pairs = int(bins.first[-1]) + len(hubs), bins.territory.size, (len(hubs),) * 2

    def integers(shape: int | tuple[int, ...], value: int = -1) -> np.ndarray:
        return np.full(shape, value, np.int32)

    states = States(
        rows=np.empty((count, 6)),
        cost=np.full(count, BARRED),
        parent=integers(count),
        owner=integers(count),
        slots=integers(count, _UNSEEN),
        heap=integers(count),
        latest=integers(squares),
        earlier=integers(count),
        holder=integers(squares, _NOBODY),
        link_cost=np.full(pairs, BARRED),
        link_state=integers(pairs),
    )
    rows = states.rows[-len(hubs) :]
    rows[:, _X], rows[:, _Y], rows[:, _EAST:] = hubs.real, hubs.imag, (1, 0, _ANY_HEADING)
    if heading:
        rows[0, _EAST:] = heading.real, heading.imag, _SHORTEST_LEG
    return states, _search(land, limits, bins, states, turns, linked, float(patience))


def way_back(states: States, state: int) -> np.ndarray:
    """Return the x, y and z of a state and of those before it, back to its hub."""
    chain = [state]
    while states.parent[chain[-1]] >= 0:
        chain.append(states.parent[chain[-1]])
    return states.rows[chain, :_EAST]
