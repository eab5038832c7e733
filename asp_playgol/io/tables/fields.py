"""The encoding of several cells as one input string."""

FIELD_SEPARATOR = "\x1f"
"""Separates the fields of an input that has several, such as two columns of a table."""
