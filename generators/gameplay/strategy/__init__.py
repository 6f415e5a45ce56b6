"""Cells, resources, fair starts and history."""
