"""Procedural models of plants and rocks, in metres. Their proportions are set by eye.

Each species has a builder, `(variant, detail, look) -> list[Part]`, which its record in
schema/species.py names. `detail` is the level of detail, from 0 (finest) to 2, so
`(a, b, c)[detail]` picks a value per level.
"""
