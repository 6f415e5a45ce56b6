"""Landscape evolution: uplift, rivers and landslides make the ranges and their valleys."""
