"""Turns the sidebar's settings and the user's edits in the scene into a recipe."""
