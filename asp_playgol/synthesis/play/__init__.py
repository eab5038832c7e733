"""Play: generates tasks, solves them, and collects the solutions in a library."""
