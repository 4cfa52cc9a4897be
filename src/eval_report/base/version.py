"""The version of all three commands."""

__version__ = "0.4.0"
