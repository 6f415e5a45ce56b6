"""The land before erosion."""
