"""Rivers and rockfall carve the land."""
