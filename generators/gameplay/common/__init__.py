"""What paths and sites share: the planning grid, free ground and walkable ground."""
