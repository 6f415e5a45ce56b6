"""Worlds on disk: their folders, their stored bases, and maps too large for memory."""
