"""Temperature and rain."""
