"""Refuses every connection and look-up of this Python, and notes each in a file beside this one.

test_installation.py has each process of a clean Blender import it at start-up.
"""

import sys
from pathlib import Path

_EVENTS = ("socket.connect", "socket.send", "socket.getaddrinfo", "socket.gethostby")


def _refuse(event, arguments):
    if event.startswith(_EVENTS):
        with Path(__file__).with_name("attempts.txt").open("a", encoding="utf-8") as notes:
            print(event, arguments, file=notes)
        raise OSError("There is no network in this test.")


sys.addaudithook(_refuse)
