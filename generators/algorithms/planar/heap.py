"""An indexed binary min-heap for kernels, whose items are indices into an array of costs."""

import numpy as np

from ...core.jit import leaf_kernel


@leaf_kernel
def sift_up(heap: np.ndarray, slots: np.ndarray, cost: np.ndarray, cell: int, slot: int) -> None:
    """Put `cell` in the min-heap at `slot` and sift it up. `slots` maps cells to their slots."""
    while slot and cost[heap[(slot - 1) // 2]] > cost[cell]:
        heap[slot] = heap[(slot - 1) // 2]
        slots[heap[slot]], slot = slot, (slot - 1) // 2
    heap[slot], slots[cell] = cell, slot


@leaf_kernel
def pop(heap: np.ndarray, slots: np.ndarray, cost: np.ndarray, left: int) -> int:
    """Remove and return the cheapest cell. `left` is the heap's size after the removal."""
    cheapest, slot = heap[0], 0
    while 2 * slot + 1 < left:
        child = 2 * slot + 1
        child += cost[heap[child + 1]] < cost[heap[child]] and child + 1 < left
        heap[slot] = heap[child]
        slots[heap[slot]], slot = slot, child
    sift_up(heap, slots, cost, heap[left], slot)
    return cheapest
