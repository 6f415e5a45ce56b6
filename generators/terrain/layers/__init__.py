"""The stack of layers with which the artist shapes the land.

Layers are drawing tools, not physical models. Their constants are set by eye, unless a source is
cited. The docstring of each class with a `kind` is shown to users, as a tooltip and in the
reference.
"""
