"""Builds what the artist places by hand. builders.py lists the builder of each kind."""
