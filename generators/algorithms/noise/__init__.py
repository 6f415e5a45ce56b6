"""Seeded noise."""
