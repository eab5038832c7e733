"""Computes which examples a clause or a program covers."""
