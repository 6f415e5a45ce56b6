"""Writes a world for other programs. `targets.py` lists what it can be written as."""
