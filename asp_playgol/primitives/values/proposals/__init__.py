"""The constants that no inverse gives: operands for other cells, and the constants of conditions."""
