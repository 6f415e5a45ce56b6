"""What the climate lets grow."""
