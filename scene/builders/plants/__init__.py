"""Plants and rocks as instances, with Geometry Nodes."""
