"""The import contracts of pyproject.toml hold, and light commands import no heavy library."""

import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent


def test_import_contracts_hold():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr


def test_modules_have_no_import_cycle_even_through_lazy_imports():
    graph = grimp.build_graph("asp_playgol", cache_dir=None)
    assert graph.direct_import_exists(importer="asp_playgol", imported="asp_playgol.api")  # a lazy import
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


@pytest.mark.parametrize("arguments", [["--help"], ["apply", ROOT / "tests" / "samples" / "program-1.json"]])
def test_help_and_apply_import_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "asp_playgol", *arguments]
    process = subprocess.run(command, input="", capture_output=True, text=True, check=True)
    assert "click" in process.stderr
    assert not re.findall(r"\b(clingo|numpy|matplotlib|dask|distributed)\b", process.stderr)
