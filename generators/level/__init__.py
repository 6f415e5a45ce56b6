"""Prepares a world for a game engine: chunks, levels of detail, terrain layers and prototypes."""
