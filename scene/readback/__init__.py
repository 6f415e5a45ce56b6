"""Reads what a scene shows back into arrays, for an export."""
