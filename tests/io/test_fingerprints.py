"""The key of a cached library covers the code that can affect play, and no unrelated code."""

from asp_playgol import DomainSpec, PlaySettings
from asp_playgol.io import fingerprints
from asp_playgol.io.fingerprints import read_imported_sources
from asp_playgol.logic.library import Library
from asp_playgol.resources import PACKAGE_DIRECTORY
from asp_playgol.synthesis.play.cache import LibraryCacheEntry


def list_covered_files(*client_sources):
    paths = read_imported_sources("asp_playgol.synthesis.play", client_sources)
    return {path.relative_to(PACKAGE_DIRECTORY).as_posix() for path in paths}


def test_play_covers_its_transitive_imports_and_no_application():
    files = list_covered_files(*DomainSpec.find("robots").sources)
    assert {"synthesis/play/rounds.py", "domain/interpreter.py", "logic/program.py", "solver/cegis.py"} <= files
    assert not [file for file in files if file.startswith(("cli/", "fill/", "ilp/", "primitives/", "io/tables/xlsx/"))]


def test_names_imported_from_the_top_level_resolve_to_their_modules():
    added_files = list_covered_files(b"from asp_playgol import (\n    Columns,\n)") - list_covered_files()
    assert {"io/tables/__init__.py", "io/tables/table.py", "io/tables/headers.py"} <= added_files
    assert "api.py" not in added_files


def test_changed_primitive_invalidates_only_the_domains_that_import_it(tmp_path, monkeypatch):
    def create_entries():
        fingerprints.compute_code_digest.cache_clear()
        return [LibraryCacheEntry(DomainSpec.find(name), PlaySettings(), []) for name in ("strings", "robots")]

    def read_edited_source(path):
        is_primitive = path.is_relative_to(PACKAGE_DIRECTORY / "primitives")
        return read_source(path) + b"# edited" if is_primitive else read_source(path)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for entry in create_entries():
        entry.write_library(Library())
    read_source = fingerprints._read_source
    monkeypatch.setattr(fingerprints, "_read_source", read_edited_source)
    try:
        assert [entry.read_library() is None for entry in create_entries()] == [True, False]
    finally:
        fingerprints.compute_code_digest.cache_clear()
