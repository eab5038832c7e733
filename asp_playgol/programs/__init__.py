"""Learned programs: their storage, compilation and export."""
