"""Compiles forward-chained programs to Python source. `code_generation.compile_program` is the entry point."""
