"""The search for relational programs: non-recursive, recursive, and from metarules."""
