"""The points of plants and props, and what the user has done to them by hand."""
