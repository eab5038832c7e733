"""Files of every format version open, and are written in the newest. Released code wrote versions 1 to 3."""

import copy
import json
from pathlib import Path

import pytest

from asp_playgol import DomainSpec, InputError, Runner, read_program
from asp_playgol.programs.storage.formats import read_saved_file
from asp_playgol.programs.storage.migrations import migrate_document
from asp_playgol.programs.storage.schema import VERSION

SAMPLES = Path(__file__).parents[2] / "samples"
KINDS = ("library", "skills", "program", "relation", "fill")
SAVED_FILES = sorted(path.name for kind in KINDS for path in SAMPLES.glob(f"{kind}-*.json"))
NEWEST_FILES = [f"{kind}-{VERSION}.json" for kind in KINDS]


def read_document(path):
    return json.loads(path.read_text("utf-8"))


def write_document(directory, document):
    (directory / "saved.json").write_text(json.dumps(document), "utf-8")
    return directory / "saved.json"


@pytest.mark.parametrize("name", SAVED_FILES)
def test_a_sample_is_saved_again_in_the_newest_version_without_loss(name, tmp_path):
    saved = read_saved_file(SAMPLES / name)
    saved.save(tmp_path / name)
    assert read_document(tmp_path / name)["version"] == VERSION
    assert read_saved_file(tmp_path / name) == saved


@pytest.mark.parametrize("name", NEWEST_FILES)
def test_the_newest_version_is_written_exactly_as_its_sample(name, tmp_path):
    read_saved_file(SAMPLES / name).save(tmp_path / name)
    assert (tmp_path / name).read_text("utf-8") == (SAMPLES / name).read_text("utf-8")


@pytest.mark.parametrize("name", SAVED_FILES)
def test_migration_gives_the_keys_of_the_newest_version_and_does_not_modify_its_argument(name):
    document = read_document(SAMPLES / name)
    original = copy.deepcopy(document)
    newest = read_document(SAMPLES / f"{name.partition('-')[0]}-{VERSION}.json")
    assert migrate_document(document).keys() == newest.keys()
    assert document == original


@pytest.mark.parametrize("name", NEWEST_FILES)
def test_a_missing_or_mistyped_key_is_named(name, tmp_path):
    document = read_document(SAMPLES / name)
    for key in document.keys() - {"format"}:
        for damaged in (
            {other_key: document[other_key] for other_key in document if other_key != key},
            document | {key: 1.5},
        ):
            with pytest.raises(InputError, match=rf"saved.json: damaged: .*{key}"):
                read_saved_file(write_document(tmp_path, damaged))


@pytest.mark.parametrize("version", [0, -1, True, "1"])
def test_an_invalid_version_is_refused(version, tmp_path):
    with pytest.raises(InputError, match="damaged: version"):
        read_saved_file(write_document(tmp_path, read_document(SAMPLES / "program-1.json") | {"version": version}))


@pytest.mark.parametrize("name", ["fill-2.json", "fill-3.json"])
def test_a_program_of_fill_runs_and_loses_its_checksums(name, tmp_path):
    checksums, program = read_document(SAMPLES / name)["doubts"]["typed"], read_program(SAMPLES / name)
    program.save(tmp_path / name)
    assert len(checksums) == 3
    assert not [checksum for checksum in checksums if str(checksum) in (tmp_path / name).read_text("utf-8")]
    assert Runner(program)("123-45-6789") == "6789"
    assert program.abstention_evidence


def test_a_predicate_of_version_1_is_renamed_if_a_primitive_now_has_its_name(tmp_path):
    changes = {"predicate": "write_date", "clauses": ["write_date(A,B):-copy1(A,B)."]}
    program = read_program(write_document(tmp_path, read_document(SAMPLES / "program-1.json") | changes))
    assert (program.predicate, Runner(program)("xy")) == ("write_date_1", "x")


@pytest.mark.parametrize(("domain_name", "names"), read_document(SAMPLES / "primitive-names.json").items())
def test_every_released_primitive_name_is_still_defined(domain_name, names):
    """Saved clauses call primitives by these names, so removing one needs a migration."""
    domain = DomainSpec.find(domain_name).load()
    assert set(names.split()) <= {*domain.steps, *domain.tests}


def test_list_program_named_like_a_later_primitive_gives_the_same_answer(tmp_path):
    document = read_document(SAMPLES / "program-3.json") | {"domain": "lists", "predicate": "insert1"}
    document |= {"clauses": ["insert1(A,B):-from_end(A,C),copy1(C,B)."], "abstractions": [], "opposites": {}}
    assert Runner(read_program(write_document(tmp_path, document)))([7, 1, 5]) == [5]
