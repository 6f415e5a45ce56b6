"""Lets `python -m orogen` stand for the `orogen` command."""

from .cli import run

run()
