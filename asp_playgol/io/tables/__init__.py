"""Reading and rewriting CSV files and workbooks."""
