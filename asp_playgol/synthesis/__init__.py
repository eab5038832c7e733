"""Synthesis of programs that transform a state.

`learner` is the entry point, and `task_runner` learns one task with `search`, which builds on `transitions`.
`play` learns the library.
"""
