"""The export of a `strings` program as one SQL expression. It needs SQLGlot, from the `sql` extra."""
