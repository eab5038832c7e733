"""Reads build files and the task files that they name."""
