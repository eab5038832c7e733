"""The costs that play adds to those of the primitives when it weights a new library predicate. A step costs 10."""

EXTRA_STEP = 5
"""A library predicate costs as much as one step, plus this for each further step or branch in it."""
REPETITION_DOUBLING = 1.5
"""The cost of doubling the number of times that a library predicate repeats a step."""
INVENTED_PREDICATE = 2
"""The cost of an invented predicate above that of the task for which it was invented."""
SOLVED_TASK = 12
"""The cost of a solved task, or of a predicate that it calls. It is low, since a user's tasks tend to be alike."""
SHARED_FRAGMENT = 11
"""The cost of a sequence that several solved tasks share."""
UNTRIED_INSTANCE = 14
"""The cost of a higher-order predicate with arguments that solved tasks use, in a combination that none has used."""
MAX_LOOP_FREE_SURCHARGE = 7
"""Where loops exist, a predicate without one is forgotten if it costs more than this above a primitive step.

No solution of the benchmarks for text and lists calls such a predicate: the search composes it from its parts.
"""
