"""The search for one column's program and its alternatives, which runs in a worker."""
