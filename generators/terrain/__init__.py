"""The stages that make the land and its water."""
