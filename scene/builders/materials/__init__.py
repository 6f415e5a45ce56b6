"""Procedural materials for Cycles and EEVEE, driven by mesh attributes and noise.

Their constants were set by eye, unless a comment says otherwise.
"""
