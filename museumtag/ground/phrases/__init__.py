"""Finding the things that a description says are in the picture."""
