"""The teacher: a small network that steers by the object's pose. `tuning` trains it."""
