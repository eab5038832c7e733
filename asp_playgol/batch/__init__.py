"""Batches: a grid of builds whose results are stored in an output directory, so that an interrupted run can resume."""
