"""Filling a table column by example (`fill`), and running a saved program on one (`apply`).

The subpackages, each of which imports only those before it: `features` describes programs and examples, `search` finds
a column's program and its alternatives in a worker, and `abstention` decides which answers to withhold.
"""
