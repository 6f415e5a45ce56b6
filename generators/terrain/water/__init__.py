"""Rivers, lakes, wetlands and the sea."""
