"""The language bias: declarations, modes, and the constraints that restrict the hypothesis space."""
