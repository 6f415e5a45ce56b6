"""Wind heaps sand."""
