from random import Random

import pytest
from batch_support import write_files

from asp_playgol import InputError, read_build_file

ARROW_TASKS = "%p1\nann lee => A  \n% bo => %\n\n% second\n a => \nx=>y\nb =>\n"
TEN_EXAMPLES = "%p1\n" + "".join(f"{number} => {number}\n" for number in range(10))


@pytest.fixture
def read_tasks(tmp_path):
    def read_source(source, domain="strings-paper", probs=ARROW_TASKS, overrides=None):
        write_files(tmp_path, build_yaml=f"domain: {domain}\ntasks: {source}", probs_txt=probs)
        return read_build_file(tmp_path / "build.yaml", overrides).tasks

    return read_source


def test_arrow_format_is_parsed(read_tasks):
    assert [(task.name, task.train) for task in read_tasks("probs.txt")] == [
        ("p1", [["ann lee", "A"], ["% bo", "%"]]),
        ("second", [[" a", ""], ["x", "y"], ["b", ""]]),
    ]


@pytest.mark.parametrize(
    ("probs", "message"),
    [
        ("\n", "found an empty file"),
        ("a => b", "line 1: expected a line such as %p1"),
        ("%p1\na -> b", "line 2: expected input => output"),
        ("%p1\na => b => c", "line 2: .* one arrow"),
        ("%p1\n%p2\na => b", "line 1.*at least one example"),
        ("%p1\na => b\n%p1\nc => d", "line 3: duplicate task name"),
    ],
)
def test_invalid_arrow_file_error_has_line_number(read_tasks, probs, message):
    with pytest.raises(InputError, match=message):
        read_tasks("probs.txt", probs=probs)


def test_random_text_is_read_or_rejected(read_tasks):
    random, tokens, read_count = Random(1), ["%", "p", " => ", "=>", "\n", "\r", " ", "é", "\0", "\n%q\na => b"], 0
    for _ in range(150):
        try:
            loaded_tasks = read_tasks("probs.txt", probs="".join(random.choices(tokens, k=random.randint(0, 6))))
        except InputError as error:
            assert "probs.txt" in str(error)
        else:
            read_count += bool(loaded_tasks)
            assert all(len(pair) == 2 for task in loaded_tasks for pair in task.train)
    assert read_count


def test_split_is_a_seeded_partition(read_tasks):
    def split_last_task(seed, probs=TEN_EXAMPLES):
        return read_tasks(f"{{file: probs.txt, split: 0.5, seed: {seed}}}", probs=probs)[-1]

    task = split_last_task(1)
    assert (len(task.train), len(task.test)) == (5, 5)
    assert sorted([*task.train, *task.test]) == [[str(number)] * 2 for number in range(10)]
    assert task == split_last_task(1, "%p0\na => b\nc => d\n" + TEN_EXAMPLES) != split_last_task(2)


@pytest.mark.parametrize("domain", ["robots", "lego", "strings-paper"])
def test_generated_tasks_depend_only_on_the_seed(read_tasks, domain):
    five_tasks = read_tasks("{generate: 5, seed: 3}", domain)
    assert len(five_tasks) == 5
    assert (
        five_tasks == read_tasks("{generate: 9, seed: 3}", domain)[:5] != read_tasks("{generate: 5, seed: 4}", domain)
    )


def test_generated_tasks_differ_from_play_tasks(read_tasks, tmp_path):
    generated_examples = [task.train[0] for task in read_tasks("{generate: 20, seed: 1}", "robots")]
    sample, random = read_build_file(tmp_path / "build.yaml").domain.load().sample_task, Random(1)
    assert not any(sample(random) in generated_examples for _ in range(200))


def test_override_changes_one_key_of_a_source(read_tasks):
    assert read_tasks("{generate: 5}", overrides={"tasks.seed": 2}) == read_tasks("{generate: 5, seed: 2}")
    assert len(read_tasks("probs.txt", probs=TEN_EXAMPLES, overrides={"tasks.split": 0.2})[0].train) == 2
    assert read_tasks("{generate: 5}", overrides={"tasks.file": "probs.txt"}) == read_tasks("probs.txt")
    assert len(read_tasks("[{name: a, train: [[a, a]]}]", overrides={"tasks.seed": 2})) == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{seed: 1}", "either the key generate or the key file"),
        ("{generate: 0}", "from 1 to 100,000"),
        ("{generate: 5, split: 0.5}", "cannot be split"),
        ("{file: probs.txt, split: 5}", "the share of the examples"),
        ("{generate: 5, sed: 1}", "Did you mean seed"),
    ],
)
def test_invalid_source_is_rejected(read_tasks, source, message):
    with pytest.raises(InputError, match=message):
        read_tasks(source)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.yaml", "```yaml\n- name: a\n```", "line 1.*Markdown"),
        ("t.yaml", "- name: a\n\ttrain: []", "line 2.*not tabs"),
        ("t.yaml", "- name:\xa0a\n  train: []", "no-break space"),
        ("t.json", '[{"name": "a"},\n]', "no comma after the last"),
        ("t.jsonl", '{"name": "a"},', "no comma after the last"),
        ("t.jsonl", "// tasks", "no comments"),
        ("t.jsonl", '[\n{"name": "a"}\n]', "belongs in a .json file"),
        ("t.jsonl", '{"name": " ", "train": [["a", "a"]]}', "expected a name"),
    ],
)
def test_common_syntax_errors_get_hints(read_tasks, tmp_path, name, text, message):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_tasks(name)
