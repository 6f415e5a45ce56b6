"""The first heights from a heightmap, and what it shows of the sea, lakes and gorges."""
