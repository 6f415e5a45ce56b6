"""Waves shape the shore."""
