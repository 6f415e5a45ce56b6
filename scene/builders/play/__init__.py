"""The props, lines and navigation mesh of a playable world."""
