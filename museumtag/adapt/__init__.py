"""Adapting to unlabelled pictures and tagging them (InfoMSD)."""
