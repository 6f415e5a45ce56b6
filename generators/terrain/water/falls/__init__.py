"""The long profile of rivers: waterfalls, their gorges and plunge pools, and steps and pools.

`knickpoints.py` puts falls into the rivers' lines, and `stage.py` lowers the maps to match.
`profile.py` reads the falls off any lines. `steps.py` gives tiles what the base is too coarse for.
"""
