"""The stack of layers with which the artist shapes the land."""
