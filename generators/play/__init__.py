"""What makes a world playable: its tables, its walkable ground, and views of both."""
