"""Lays brushes, stamps, curves, sculpting and paint on a finished base, each in its own area.

    paint.py, then for each layer:  strokes.py -> ground.py -> water.py -> surface.py -> plants.py

A layer changes its footprint and a margin, and every other sample and plant keeps its bits. What it
changes is a `Change` (draft.py), which is reused for as long as nothing under it changes. A placed
thing, such as a village, has a builder in `things`, which lays its own strokes on a `Worksite`.
"""
