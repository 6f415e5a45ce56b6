"""What the numbers mean in the arrays that several folders share."""
