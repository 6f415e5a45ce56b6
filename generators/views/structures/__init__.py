"""Tunnels and viaducts, worked out from the tables of paths and the land as it is shown."""
