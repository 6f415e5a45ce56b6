"""Simple models of buildings, gates, bridges and the other sites."""
