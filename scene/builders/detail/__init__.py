"""Detail Boxes: the objects, and the modifiers that put finer land in their place."""
