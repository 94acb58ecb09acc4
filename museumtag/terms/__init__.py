"""The built-in museum terms, and what the words of a record say about its other cells. No torch."""
