"""Searching sentences for a reward, and confirming it on frames that had no part in the search."""
