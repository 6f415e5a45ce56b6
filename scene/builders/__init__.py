"""Builds a world's objects and materials."""
