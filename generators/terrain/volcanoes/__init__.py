"""Volcanoes, built on the eroded land by eruptions, collapse and running water."""
