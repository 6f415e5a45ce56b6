"""Snow and the glaciers of today. Start with pack.py for snow, and with glaciers.py for ice."""
