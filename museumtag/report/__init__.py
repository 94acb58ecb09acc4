"""What runs write for people: pages, listings, exports and the review."""
