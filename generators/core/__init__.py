"""What everything else builds on: the grid, settings, fields and stages."""
