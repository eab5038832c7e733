import json

import pytest

from asp_playgol import InputError, limits, read_build_file

TASKS = "tasks: [{name: a, train: [[x, y]]}]\n"


def write_and_read(tmp_path, text, name="build.yaml"):
    (tmp_path / name).write_text(text, "utf-8")
    return read_build_file(tmp_path / name)


def test_string_domain_reads_scalars_verbatim(tmp_path):
    file = write_and_read(
        tmp_path, "domain: strings\ntasks:\n- name: 1\n  train: [[010, no], [12:30, 0.250], [null, ~]]\n"
    )
    assert file.tasks[0].train == [["010", "no"], ["12:30", "0.250"], ["null", "~"]]


def test_json_keeps_surrogate_pairs(tmp_path):
    text = json.dumps({"domain": "strings", "tasks": [{"name": "a", "train": [["😀", "é"]]}]})
    assert write_and_read(tmp_path, text).tasks[0].train == [["😀", "é"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("domain: [strings\n" + TASKS, "line 2.*broken YAML"),
        ("domain: strings\nplay: {taks: 3}\n" + TASKS, 'line 2, play.taks: unknown key "taks".*Did you mean tasks'),
        ("domain: words\n" + TASKS, 'line 1, domain: unknown domain "words"'),
        ("domain: strings\nplay: {seed: soon}\n" + TASKS, "line 2, play.seed: expected a whole number"),
        ("domain: strings\nbuild: {max_clauses: 0}\n" + TASKS, "line 2, build.max_clauses: expected .* from 1"),
        ("domain: strings\nbuild: {timeout: 0}\n" + TASKS, "line 2, build.timeout: expected seconds above 0"),
        (
            "domain: strings\ntasks:\n- {name: a, train: [[x, y]]}\n- {name: a, train: [[x, y]]}",
            "line 4.*duplicate task name",
        ),
        (
            "domain: strings\ntasks:\n- name: a\n  train:\n  - [x, # y]\n",
            "line 6, column 1: broken YAML: did not find expected",
        ),
        ("domain: strings\ntasks: missing.jsonl", "missing.jsonl: cannot be read"),
        ("domain: strings\ndomain: robots\n" + TASKS, "line 2.*given twice"),
        ("domain: robots\noptions: {size: 0}\n" + TASKS, "size must be from 1"),
        (TASKS, "expected the key domain"),
        ("domain: " + "[" * 200 + "]" * 200, f"limit of {limits.MAX_NESTING_DEPTH} levels"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases repeat"),
    ],
    ids=lambda value: value[:30],
)
def test_error_has_the_source_location(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        write_and_read(tmp_path, text)


def test_oversized_file_is_rejected_without_reading(tmp_path):
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_build_file(tmp_path / "huge.yaml")
