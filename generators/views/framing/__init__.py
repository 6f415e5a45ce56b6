"""Automatic placement of the camera and the sun. All scoring weights are set by eye."""
