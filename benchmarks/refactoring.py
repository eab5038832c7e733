"""Measure how much higher-order refactoring compresses the played library of each shipped domain.

Usage: python benchmarks/refactoring.py
"""

import re
import tempfile
from pathlib import Path

from harness import PLAYGOL_COMMAND, print_table_header, print_table_row, run_measured

from asp_playgol.resources import get_resource_directory

if __name__ == "__main__":
    print_table_header("Domain", "Higher-order predicates", "First-order symbols", "Refactored", "Saved")
    for name in ("strings", "strings-paper", "lists", "robots", "lego"):
        with tempfile.TemporaryDirectory() as temporary_directory:
            library_path = Path(temporary_directory, "library.json")
            run_measured(
                [*PLAYGOL_COMMAND, "play", get_resource_directory("domains") / name / "build.yaml", "-o", library_path]
            )
            heading = run_measured([*PLAYGOL_COMMAND, "show", library_path]).output.partition("\n")[0]
        print_table_row(f"`{name}`", *re.findall(r"\d+(?:,\d+)*%?", heading))
