"""The search for pipelines: compositions of passes over a list of integers. See docs/pipelines.md."""
