"""Canyons, badlands and scarps: what a river and its side streams cut into bedded rock."""
