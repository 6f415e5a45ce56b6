"""Polylines, distances and least-cost paths on the map."""
