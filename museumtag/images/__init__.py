"""Finding, matching and decoding pictures."""
