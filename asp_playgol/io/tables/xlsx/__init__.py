"""Reads and fills xlsx workbooks (ECMA-376).

Saving a workbook with a spreadsheet library loses cached formula values, shapes and parts of charts. New cells are
therefore spliced into the worksheet's XML, at offsets that are recorded while reading it.
"""
