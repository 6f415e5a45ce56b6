"""Hydrology on a raster: depression filling, flow routing and river tracing."""
