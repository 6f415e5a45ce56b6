"""Where to stand a camera and the sun."""
