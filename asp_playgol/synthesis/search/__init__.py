"""The search for a program that transforms states.

`program_search` connects the stages to the CEGIS loop, and `schedules` orders them. A heuristic stage searches in
Python, over a `product_graph` or by `symbolic_execution`, and passes what remains to clingo as a `sketch`. In the
`complete` search, clingo alone chooses the program.
"""
