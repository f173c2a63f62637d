"""Property tests draw the same examples on every run, and keep nothing on disk."""

from hypothesis import settings

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)
