"""The stages that make a world playable."""
