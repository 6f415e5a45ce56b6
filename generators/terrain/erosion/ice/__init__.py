"""What past ice has left: cirques, troughs, fjords and moraines. Start with glaciation.py."""
