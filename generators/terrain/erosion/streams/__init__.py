"""Streams: their beds, the ravines that feed them, and what they lay down."""
