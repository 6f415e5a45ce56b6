"""Lays out a village that the artist has placed: survey.py, streets.py, houses.py, grading.py."""
