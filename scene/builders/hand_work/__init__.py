"""Carries what the user did to a terrain's meshes through Generate."""
