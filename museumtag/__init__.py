"""Fill catalogue gaps, box described objects and tag pictures, on your own machine."""

__version__ = "0.1.0"
