"""Reads background knowledge from ASP, Prolog and table files, and evaluates its rules."""
