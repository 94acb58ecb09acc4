"""From evidence to probabilities, and from probabilities to the cells that something vouches for."""
