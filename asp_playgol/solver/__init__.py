"""What all learners share: the CEGIS loop, budgets, costs, the interface to clingo, and diagnostic messages."""
