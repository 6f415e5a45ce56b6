"""Paths, streets and roads, and the earthworks that carry them."""
