"""The inverses of the list primitives, which are loop bodies or tests and so report the bits that they explain."""
