"""Features of programs and of examples, which the search and the abstention policy share."""
