"""Runs commands that depend on one another, on this machine or on Slurm."""
