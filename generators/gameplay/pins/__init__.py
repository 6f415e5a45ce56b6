"""Sites that the artist has pinned, and how the layout makes way for them."""
