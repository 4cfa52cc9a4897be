"""Putting a verdict into words. Nothing here decides."""
