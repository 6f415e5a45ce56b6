"""The sidebar's settings and the artist's hand work, as a recipe."""
