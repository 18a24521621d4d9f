"""Statistics over results, and the claims that they decide."""
