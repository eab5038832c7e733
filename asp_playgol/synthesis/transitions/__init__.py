"""The transition relation of each predicate: its successor state and output in each state. The search builds on it."""
