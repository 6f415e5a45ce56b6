"""Recovers a base from a terrain that was saved without one, by a generator that is gone."""
