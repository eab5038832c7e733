"""Exports saved programs and libraries as clause listings, English, Python modules and Prolog files."""
