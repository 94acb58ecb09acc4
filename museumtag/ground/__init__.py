"""Boxes for the phrases of a description (CIGAr)."""
