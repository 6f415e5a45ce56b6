"""The surface that is shown: smooth, or cut into facets."""
