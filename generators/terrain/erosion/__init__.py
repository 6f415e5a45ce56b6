"""Rivers, rain, ice and rockfall carve the land."""
