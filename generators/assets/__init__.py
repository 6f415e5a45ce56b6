"""Models of plants and props."""
