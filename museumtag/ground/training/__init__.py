"""Learning from a collection's boxes."""
